import { existsSync, readFileSync } from 'node:fs';
import { posix, win32 } from 'node:path';
import type { UserFolders } from '../adapters/profile';
import { PROFILES } from '../adapters/profiles';
import { AGENTS, type Agent } from '../protocol/kinds';

export interface HistoryFolder {
  agent: Agent;
  /** Absolute. It need not exist. */
  path: string;
}

type Environment = Readonly<Record<string, string | undefined>>;

function holds(path: string, text: string): boolean {
  try {
    return readFileSync(path).includes(text);
  } catch {
    return false;
  }
}

export function userFolders(env: Environment, platform: NodeJS.Platform, home: string): UserFolders {
  const paths = platform === 'win32' ? win32 : posix;
  const inHome = (...parts: string[]) => paths.join(home, ...parts);
  const variable = (name: string) => {
    const value = env[name]?.trim();
    if (!value) return undefined;
    return /^~(?:[\\/]|$)/.test(value) ? inHome(value.slice(1)) : paths.resolve(value);
  };

  function applicationData(): string {
    if (platform === 'win32') return variable('APPDATA') ?? inHome('AppData', 'Roaming');
    if (platform === 'darwin') return inHome('Library', 'Application Support');
    return variable('XDG_CONFIG_HOME') ?? inHome('.config');
  }

  const join = (...parts: string[]) => paths.join(...parts);
  return { platform, home, applicationData: applicationData(), variable, join, exists: existsSync, holds };
}

/**
 * Where each agent keeps its conversations. Clients compute this, because variables such as `CODEX_HOME` are set in
 * the user's shell or editor and not in the sidecar's environment.
 */
export function historyFolders(env: Environment, platform: NodeJS.Platform, home: string): HistoryFolder[] {
  const user = userFolders(env, platform, home);
  return AGENTS.flatMap((agent) => PROFILES[agent].history(user).map((path) => ({ agent, path })));
}
