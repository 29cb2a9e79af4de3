import type { AgentProfile, UserFolders } from '../profile';

const folderOf = ({ variable, join, home }: UserFolders) => variable('CLAUDE_CONFIG_DIR') ?? join(home, '.claude');

export const profile: AgentProfile = {
  name: 'Claude Code',
  folderVariables: ['CLAUDE_CONFIG_DIR'],
  history: (user) => [user.join(folderOf(user), 'projects')],
  settings: (user) => ({
    hooks: user.join(folderOf(user), 'settings.json'),
    mcp: user.join(user.variable('CLAUDE_CONFIG_DIR') ?? user.home, '.claude.json'),
  }),
};
