import { WaymarkError, type Failure } from '../../protocol/errors';
import type { RunState } from '../../protocol/runs';
import type { Cli, Outcome } from './action';
import { Progress } from './progress';
import { describeEnd } from './run-view';

const CUT_SHORT = 'The run was cut short. What landed is kept, and "waymark run resume" goes on with the rest.';

/** Starts a run and shows it to its end. Ctrl+C stops it after the current conversation, and a second at once. */
export async function followRun(cli: Cli, start: () => Promise<RunState>, warnings: string[] = []): Promise<Outcome> {
  const connection = await cli.connect();
  const progress = new Progress();
  const latest = new Map<string, RunState>();
  let onState = () => {};
  const record = (state: RunState) => {
    if (state.revision > (latest.get(state.id)?.revision ?? 0)) latest.set(state.id, state);
    onState();
  };
  connection.on('run/changed', record);
  const first = await start();

  let presses = 0;
  const onInterrupt = () => {
    if (presses === 0) progress.say('Stopping after this conversation. Press Ctrl+C again to drop it.');
    // The run may have ended by itself in the meantime.
    cli.request('run/control', { action: presses++ === 0 ? 'stop' : 'abandon' }).catch(() => undefined);
  };
  process.on('SIGINT', onInterrupt);
  const ended = new Promise<RunState>((resolve) => {
    onState = () => {
      const state = latest.get(first.id) ?? first;
      progress.show(state);
      if (!state.active) resolve(state);
    };
  });
  record(first);
  const last = await Promise.race([ended, connection.closed]);
  process.off('SIGINT', onInterrupt);
  progress.clear();

  if (!last) throw new WaymarkError('sidecar-unavailable', `The sidecar went away. ${CUT_SHORT}`);
  const failure: Failure | undefined =
    last.status === 'failed'
      ? last.cause
      : last.status === 'interrupted'
        ? { code: 'cancelled', message: CUT_SHORT }
        : undefined;
  return { data: { ...last.tally, run: last.id, status: last.status, warnings }, text: describeEnd(last), failure };
}
