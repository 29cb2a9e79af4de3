import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { memoryOnMarker, writeHookFile } from '../connect/hook-files';
import type { Core } from '../core/core';
import { failureOf } from '../protocol/errors';
import { Hooks, type HookServices } from './hooks/hooks';
import { Launcher } from './launcher';
import type { AgentInstaller } from './setup/installer';

const MISSED_POLL_MS = 1000;

/** Imported on first use, since it brings in the JSON and TOML parsers. */
export async function loadInstaller(core: Core): Promise<AgentInstaller> {
  const { AgentInstaller } = await import('./setup/installer');
  return new AgentInstaller(core.home, createLauncher(core));
}

/** Writes the files that hooks need and keeps them current, and replays the hooks that no sidecar answered. */
export function startHooks(services: HookServices): Hooks {
  const { log, machine } = services;
  const hooks = new Hooks(services);
  const logFailure = async (work: () => unknown) => {
    try {
      await work();
    } catch (error) {
      log('hooks not readied', { code: failureOf(error).code });
    }
  };

  void logFailure(() => createLauncher(services).update());
  void logFailure(() => updateMemoryOnMarker(services));
  machine.onCommit((changes) => {
    if (changes.some(({ table }) => table === 'projects' || table === 'settings'))
      void logFailure(() => updateMemoryOnMarker(services));
  });
  void logFailure(() => hooks.replayMissed());
  setInterval(() => void logFailure(() => hooks.replayMissed()), MISSED_POLL_MS).unref();
  return hooks;
}

function createLauncher({ home }: Core): Launcher {
  return new Launcher(home, { node: process.execPath, folder: dirname(process.argv[1] ?? '') });
}

function updateMemoryOnMarker({ home, projects }: Core): void {
  if (projects.list().some(({ on }) => on)) writeHookFile(memoryOnMarker(home), '');
  else rmSync(memoryOnMarker(home), { force: true });
}
