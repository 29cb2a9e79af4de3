import { existsSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { Hooks } from '../agents/hooks/hooks';
import { Launcher } from '../agents/launcher';
import type { Connections } from '../agents/setup/connections';
import { failureOf } from '../protocol/errors';
import { memoryOnFile, writeHookFile } from '../protocol/hook-files';
import { recallForPrompt } from './recalls/prompt';
import type { Services } from './services';

const MISSED_POLL_MS = 1000;

function launcherOf({ home }: Services): Launcher {
  return new Launcher(home, { node: process.execPath, folder: dirname(process.argv[1] ?? '') });
}

/** The parsers for agents' settings load on first use. */
export async function connectionsOf(services: Services): Promise<Connections> {
  const { Connections } = await import('../agents/setup/connections');
  return new Connections(services.home, launcherOf(services));
}

/** Readies the home for hooks, and keeps it so for as long as the sidecar runs. */
export function startHooks(services: Services): Hooks {
  const { home, log, machine, projects } = services;
  const hooks = new Hooks({ ...services, recall: (params, signal) => recallForPrompt(services, params, signal) });
  const attempt = async (work: () => unknown) => {
    try {
      await work();
    } catch (error) {
      log('hooks not readied', { code: failureOf(error).code });
    }
  };
  const markMemoryOn = () => {
    const file = memoryOnFile(home);
    if (!projects.list().some(({ on }) => on)) rmSync(file, { force: true });
    else if (!existsSync(file)) writeHookFile(file, '');
  };

  void attempt(() => launcherOf(services).mend());
  void attempt(markMemoryOn);
  machine.onCommit((changes) => {
    if (changes.some(({ table }) => table === 'projects' || table === 'settings')) void attempt(markMemoryOn);
  });
  void attempt(() => hooks.catchUp());
  setInterval(() => void attempt(() => hooks.catchUp()), MISSED_POLL_MS).unref();
  return hooks;
}
