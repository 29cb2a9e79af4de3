import type { AgentProfile, UserFolders } from '../profile';

const inFolder = ({ variable, join, home }: UserFolders, name: string) =>
  join(variable('CODEX_HOME') ?? join(home, '.codex'), name);

export const profile: AgentProfile = {
  name: 'Codex',
  folderVariables: ['CODEX_HOME'],
  history: (user) => [inFolder(user, 'sessions'), inFolder(user, 'archived_sessions')],
  settings: (user) => ({ hooks: inFolder(user, 'hooks.json'), mcp: inFolder(user, 'config.toml') }),
};
