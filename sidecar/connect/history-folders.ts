import { posix, win32 } from 'node:path';
import type { Agent } from '../protocol/kinds';

export interface HistoryFolder {
  agent: Agent;
  /** Absolute. It need not exist. */
  path: string;
}

const EDITORS = ['Code', 'Code - Insiders', 'VSCodium', 'Code - OSS'];
const EDITOR_SERVERS = ['.vscode-server', '.vscode-server-insiders', '.vscodium-server'];

/**
 * Where each agent keeps its conversations. Clients compute this, because variables such as `CODEX_HOME` are set in
 * the user's shell or editor and not in the sidecar's environment.
 */
export function historyFolders(
  env: Readonly<Record<string, string | undefined>>,
  platform: NodeJS.Platform,
  home: string,
): HistoryFolder[] {
  const paths = platform === 'win32' ? win32 : posix;
  const inHome = (...parts: string[]) => paths.join(home, ...parts);
  const pathVariable = (variable: string) => {
    const value = env[variable]?.trim();
    if (!value) return undefined;
    return /^~(?:[\\/]|$)/.test(value) ? inHome(value.slice(1)) : paths.resolve(value);
  };

  function applicationData(): string {
    if (platform === 'win32') return pathVariable('APPDATA') ?? inHome('AppData', 'Roaming');
    if (platform === 'darwin') return inHome('Library', 'Application Support');
    return pathVariable('XDG_CONFIG_HOME') ?? inHome('.config');
  }

  const codex = pathVariable('CODEX_HOME') ?? inHome('.codex');
  const portable = pathVariable('VSCODE_PORTABLE');
  const editorData = [
    ...(portable ? [paths.join(portable, 'user-data')] : []),
    ...EDITORS.map((editor) => paths.join(pathVariable('VSCODE_APPDATA') ?? applicationData(), editor)),
    ...EDITOR_SERVERS.map((server) => inHome(server, 'data')),
    ...(platform === 'win32'
      ? []
      : [paths.join(pathVariable('XDG_DATA_HOME') ?? inHome('.local', 'share'), 'code-server')]),
  ];

  const folder = (agent: Agent, ...parts: string[]) => ({ agent, path: paths.join(...parts) });
  return [
    folder('claude-code', pathVariable('CLAUDE_CONFIG_DIR') ?? inHome('.claude'), 'projects'),
    folder('codex', codex, 'sessions'),
    folder('codex', codex, 'archived_sessions'),
    ...editorData.map((data) => folder('copilot', data, 'User')),
    folder('gemini', pathVariable('GEMINI_CLI_HOME') ?? home, '.gemini', 'tmp'),
  ];
}
