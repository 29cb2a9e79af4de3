import type { AgentProfile } from '../profile';

export const profile: AgentProfile = {
  name: 'Cursor',
  folderVariables: ['CURSOR_DATA_DIR'],
  // Cursor also runs the hooks in Claude Code's settings, with an input of its own.
  hookFields: { signature: 'cursor_version', conversation: 'conversation_id', folder: 'workspace_roots' },
  history: ({ variable, join, home }) => [join(variable('CURSOR_DATA_DIR') ?? join(home, '.cursor'), 'projects')],
  settings: ({ join, home }) => ({
    hooks: join(home, '.cursor', 'hooks.json'),
    mcp: join(home, '.cursor', 'mcp.json'),
  }),
};
