import type { AgentProfile, UserFolders } from '../profile';

const inFolder = ({ variable, join, home }: UserFolders, name: string) =>
  join(variable('GEMINI_CLI_HOME') ?? home, '.gemini', name);

export const profile: AgentProfile = {
  name: 'Gemini CLI',
  folderVariables: ['GEMINI_CLI_HOME'],
  history: (user) => [inFolder(user, 'tmp')],
  settings: (user) => ({ hooks: inFolder(user, 'settings.json'), mcp: inFolder(user, 'settings.json') }),
};
