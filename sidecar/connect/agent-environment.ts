import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import type { AgentEnvironment } from '../protocol/agent-seats';

/** Variables that name a folder or a file. A key, a token or a provider's address is never among them. */
const PATH_VARIABLES = [
  'CLAUDE_CONFIG_DIR',
  'CODEX_HOME',
  'CODEX_CA_CERTIFICATE',
  'COPILOT_HOME',
  'GH_CONFIG_DIR',
  'XDG_CACHE_HOME',
  'XDG_CONFIG_HOME',
];
const OTHER_VARIABLES = ['PATH', 'GH_HOST', 'COPILOT_GH_HOST'];

const EDITOR_FOLDERS = [
  '.vscode',
  '.vscode-insiders',
  '.vscode-oss',
  '.vscode-server',
  '.vscode-server-insiders',
  '.vscodium-server',
  '.cursor',
  '.cursor-server',
];

/** Clients work this out, because the sidecar does not have the environment of the user's shell or editor. */
export function agentEnvironment(env: NodeJS.ProcessEnv = process.env, home = homedir()): AgentEnvironment {
  // An absolute path is kept as it is written, since Claude Code names its entry in the keychain after it.
  const absolute = (path: string) => (isAbsolute(path) ? path : resolve(path.replace(/^~(?=[\\/]|$)/, () => home)));
  const given = (names: string[], convert = (value: string) => value) =>
    names.flatMap((name): [string, string][] => (env[name]?.trim() ? [[name, convert(env[name].trim())]] : []));
  const dataHome = env.XDG_DATA_HOME?.trim() ? absolute(env.XDG_DATA_HOME) : join(home, '.local', 'share');
  return {
    variables: Object.fromEntries([...given(PATH_VARIABLES, absolute), ...given(OTHER_VARIABLES)]),
    extensionFolders: [
      ...given(['VSCODE_EXTENSIONS'], absolute).map(([, folder]) => folder),
      ...given(['VSCODE_PORTABLE'], absolute).map(([, folder]) => join(folder, 'extensions')),
      ...EDITOR_FOLDERS.map((editor) => join(home, editor, 'extensions')),
      join(dataHome, 'code-server', 'extensions'),
    ],
  };
}
