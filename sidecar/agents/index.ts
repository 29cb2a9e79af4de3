import { dirname } from 'node:path';
import type { Core } from '../core/core';
import { failureOf } from '../protocol/errors';
import { Hooks, type HookServices } from './hooks/hooks';
import { Launcher } from './launcher';
import type { AgentInstaller } from './setup/installer';

const MISSED_POLL_MS = 1000;
const HOOK_CONFIG_TABLES = ['projects', 'settings', 'models'];

/** Imported on first use, since it brings in the JSON and TOML parsers. */
export async function loadInstaller(
  core: Core,
  environment = core.models.agents.environment(),
): Promise<AgentInstaller> {
  const { AgentInstaller } = await import('./setup/installer');
  return new AgentInstaller(core.home, createLauncher(core), environment);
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
  void logFailure(() => hooks.environment.writeConfig());
  machine.onCommit((changes) => {
    if (changes.some(({ table }) => HOOK_CONFIG_TABLES.includes(table)))
      void logFailure(() => hooks.environment.writeConfig());
  });
  void logFailure(() => hooks.replayMissed());
  setInterval(() => void logFailure(() => hooks.replayMissed()), MISSED_POLL_MS).unref();
  return hooks;
}

function createLauncher({ home }: Core): Launcher {
  return new Launcher(home, { node: process.execPath, folder: dirname(process.argv[1] ?? '') });
}
