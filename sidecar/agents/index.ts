import { dirname } from 'node:path';
import type { RecallServices } from '../recall';
import { Hooks, type HookParts } from './hooks/hooks';
import { Launcher } from './launcher';
import type { Connections } from './setup/connections';
import { failureOf } from '../protocol/errors';
import type { CheckedParams } from '../protocol/methods';
import { HookEnvironment } from './hooks/hook-environment';
import { recallForPrompt } from '../recall/prompt-recall';
import type { Core } from '../core/core';

const MISSED_POLL_MS = 1000;
const INVITATION_TABLES = ['projects', 'settings', 'models'];

function launcherOf({ home }: Core): Launcher {
  return new Launcher(home, { node: process.execPath, folder: dirname(process.argv[1] ?? '') });
}

/** The parsers for agents' settings load on first use. */
export async function connectionsOf(services: Core): Promise<Connections> {
  const { Connections } = await import('./setup/connections');
  return new Connections(services.home, launcherOf(services));
}

/** Readies the home for hooks, keeps it so while the sidecar runs, and gives the way to answer one. */
export function startHooks(services: RecallServices & Pick<HookParts, 'checkpoints'>) {
  const { log, machine } = services;
  const hooks = new Hooks({ ...services, recall: (params, signal) => recallForPrompt(services, params, signal) });
  const environment = new HookEnvironment(services);
  const attempt = async (work: () => unknown) => {
    try {
      await work();
    } catch (error) {
      log('hooks not readied', { code: failureOf(error).code });
    }
  };

  void attempt(() => launcherOf(services).mend());
  void attempt(() => environment.invite());
  machine.onCommit((changes) => {
    if (changes.some(({ table }) => INVITATION_TABLES.includes(table))) void attempt(() => environment.invite());
  });
  void attempt(() => hooks.catchUp());
  setInterval(() => void attempt(() => hooks.catchUp()), MISSED_POLL_MS).unref();

  return (params: CheckedParams<'agents/hook'>, signal: AbortSignal) => {
    environment.take(params.agent, params.variables);
    return hooks.answer(params, signal);
  };
}
