import { accessSync, constants, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import type { AgentEnvironment } from '../../protocol/agent-seats';
import { SEAT_AGENT_COMMANDS, type SeatAgent } from '../../protocol/seat-agents';

/** The extension that holds an agent's program, and the folders within it where that may be. */
const EXTENSIONS: Partial<Record<SeatAgent, { id: string; folders: (extension: string) => string[] }>> = {
  'claude-code': { id: 'anthropic.claude-code', folders: (root) => [join(root, 'resources', 'native-binary')] },
  codex: {
    id: 'openai.chatgpt',
    folders: (root) =>
      entriesOf(join(root, 'bin'))
        .filter((name) => name.startsWith(CODEX_PLATFORMS[process.platform] ?? process.platform))
        .map((name) => join(root, 'bin', name)),
  },
};
/** Codex's extension for Windows also holds a Linux build, for WSL. */
const CODEX_PLATFORMS: Partial<Record<NodeJS.Platform, string>> = { win32: 'windows', darwin: 'macos' };

/** VS Code puts a script named `copilot` on its terminals' PATH, which only offers to install the real one. */
const COPILOT_INSTALLER = /[\\/]github\.copilot-chat[\\/]/i;

/**
 * Every copy of an agent's program, best first: on PATH, where its installer puts it, then in its editor extension,
 * newest first. Nothing is run.
 */
export function findPrograms(agent: SeatAgent, environments: readonly AgentEnvironment[]): string[] {
  const onPath = environments
    .flatMap(({ variables }) => variables.PATH?.split(delimiter) ?? [])
    // Windows allows quotes around an entry.
    .map((folder) => folder.replace(/^"(.*)"$/, '$1'))
    .filter((folder) => isAbsolute(folder) && !COPILOT_INSTALLER.test(folder));
  const folders = [...onPath, join(homedir(), '.local', 'bin'), ...inExtensions(agent, environments)];
  const endings = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  const files = [...new Set(folders)].flatMap((folder) =>
    endings.map((end) => join(folder, SEAT_AGENT_COMMANDS[agent] + end)),
  );
  return files.filter(isProgram).flatMap((file) => (file.endsWith('.cmd') ? (shimTarget(file) ?? []) : file));
}

function inExtensions(agent: SeatAgent, environments: readonly AgentEnvironment[]): string[] {
  const extension = EXTENSIONS[agent];
  if (!extension) return [];
  return environments
    .flatMap(({ extensionFolders }) => extensionFolders)
    .flatMap((folder) => entriesOf(folder).map((name) => ({ folder, name })))
    .filter(({ name }) => name.toLowerCase().replace(/-\d.*/, '') === extension.id)
    .sort((a, b) => b.name.localeCompare(a.name, 'en', { numeric: true }))
    .flatMap(({ folder, name }) => extension.folders(join(folder, name)));
}

/**
 * The program that a `.cmd` file of npm, pnpm or Yarn starts. The file itself needs a shell, which would mangle
 * arguments. Yarn's leads to a second one.
 */
function shimTarget(shim: string, depth = 0): string | undefined {
  const target = /"%(?:dp0%|~dp0)\\([^"]+)"\s+%\*/.exec(readFileSync(shim, 'utf8'))?.[1];
  const program = target && join(dirname(shim), ...target.split('\\'));
  if (!program || !existsSync(program)) return undefined;
  if (!program.endsWith('.cmd')) return program;
  return depth === 0 ? shimTarget(program, 1) : undefined;
}

function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
