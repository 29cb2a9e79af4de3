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

const runtimeFolder = ({ variable, join, home }: UserFolders) => variable('COPILOT_HOME') ?? join(home, '.copilot');

export const profile: AgentProfile = {
  name: 'Copilot',
  // The editor reports its own folders.
  folderVariables: ['COPILOT_HOME'],
  servedByExtension: true,
  history: (user) => [user.join(runtimeFolder(user), 'session-state'), ...editorFolders(user)],
  settings(user) {
    const editor = editorFolders(user).find(user.exists);
    return {
      hooks: user.join(runtimeFolder(user), 'hooks', 'waymark.json'),
      mcp: user.join(runtimeFolder(user), 'mcp-config.json'),
      ...(editor && { editorMcp: user.join(editor, 'mcp.json') }),
    };
  },
};
