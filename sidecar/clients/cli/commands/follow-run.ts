import { WaymarkError, type Failure } from '../../../protocol/errors';
import type { RunState } from '../../../protocol/runs';
import type { CommandContext, CommandResult } from '../action';
import { RunProgress } from '../views/run-progress';
import { describeEnd } from '../views/run-view';

const INTERRUPTED_MESSAGE =
  'The run was cut short. What landed is kept, and "waymark run resume" goes on with the rest.';

/** Starts a run and shows progress until it ends. One Ctrl+C stops after the current conversation; two stop at once. */
export async function followRun(
  cli: CommandContext,
  start: () => Promise<RunState>,
  warnings: string[] = [],
): Promise<CommandResult> {
  const connection = await cli.connect();
  // Events can arrive before the reply to `start` gives the run's id, so each run's newest state is kept.
  const latest = new Map<string, RunState>();
  let onState = () => {};
  const record = (state: RunState) => {
    if (state.revision > (latest.get(state.id)?.revision ?? 0)) latest.set(state.id, state);
    onState();
  };
  connection.on('run/changed', record);
  const first = await start();
  const progress = new RunProgress(first.concluded);

  let presses = 0;
  const onInterrupt = () => {
    if (presses === 0) progress.printAbove('Stopping after this conversation. Press Ctrl+C again to drop it.');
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

  if (!last) throw new WaymarkError('sidecar-unavailable', `The sidecar went away. ${INTERRUPTED_MESSAGE}`);
  const failure: Failure | undefined =
    last.status === 'failed'
      ? (last.cause ?? last.problem ?? { code: 'run-failed', message: 'The run gave up.' })
      : last.status === 'interrupted'
        ? { code: 'cancelled', message: INTERRUPTED_MESSAGE }
        : undefined;
  const { id: run, tally, status, outcome, left } = last;
  return { data: { ...tally, run, status, outcome, left, warnings }, text: describeEnd(last, !failure), failure };
}
