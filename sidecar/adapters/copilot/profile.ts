import type { AgentProfile, UserFolders } from '../profile';

const EDITORS = ['Code', 'Code - Insiders', 'VSCodium', 'Code - OSS'];
const EDITOR_SERVERS = ['.vscode-server', '.vscode-server-insiders', '.vscodium-server'];

/** The `User` folder of each edition of VS Code. */
function editorFolders({ variable, join, home, platform, applicationData }: UserFolders): string[] {
  const portable = variable('VSCODE_PORTABLE');
  return [
    ...(portable ? [join(portable, 'user-data')] : []),
    ...EDITORS.map((editor) => join(variable('VSCODE_APPDATA') ?? applicationData, editor)),
    ...EDITOR_SERVERS.map((server) => join(home, server, 'data')),
    ...(platform === 'win32' ? [] : [join(variable('XDG_DATA_HOME') ?? join(home, '.local', 'share'), 'code-server')]),
  ].map((data) => join(data, 'User'));
}

export const profile: AgentProfile = {
  name: 'Copilot Chat',
  // The editor reports its own folders.
  folderVariables: [],
  servedByExtension: true,
  history: editorFolders,
  settings(user) {
    const editors = editorFolders(user);
    return {
      hooks: user.join(user.home, '.copilot', 'hooks', 'waymark.json'),
      mcp: user.join(editors.find(user.exists) ?? editors[0] ?? user.home, 'mcp.json'),
    };
  },
};
