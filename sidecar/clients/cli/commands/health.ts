import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { wrapSocket, dial } from '../../../connect/connection';
import { WaymarkError } from '../../../protocol/errors';
import type { Status } from '../../../protocol/sidecar';
import { describePosition, formatCount, plural } from '../../../wording/format';
import { describeFailure, withFix } from '../../../wording/fixes';
import { describeRunBill } from '../../../wording/runs';
import { action, CHECK_NOT_MET } from '../action';
import { columns, joinLines } from '../terminal';

const STOP_TIMEOUT_MS = 20_000;
const POLL_MS = 20;

function describeStatus(status: Status): string {
  const { project, seats, run, attention } = status;
  const walker = status.walking
    ? 'walking'
    : status.waitingTurns > 0
      ? `${plural(status.waitingTurns, 'turn')} waiting`
      : 'idle';
  const rows = [
    ['Project', project?.name ?? 'none here yet'],
    ['Memory', status.on ? 'on' : `off ("waymark ${project ? 'on' : 'setup'}" turns it on)`],
    ['Notes', formatCount(status.notes)],
    ...(status.newRules > 0 ? [['New rules', `${formatCount(status.newRules)} ("waymark review" shows them)`]] : []),
    ['Episodes', formatCount(status.episodes)],
    ['Conversations', `${formatCount(status.conversations)}, of which ${formatCount(status.owed)} owed`],
    ['Seats', `primary ${seats.primary}, secondary ${seats.secondary}`],
    ['Walker', walker],
    ...(run
      ? [
          [
            run.active ? 'Run' : 'Last run',
            `${run.title}, ${describePosition(run)} in ${run.project.name}; ${describeRunBill(run)}`,
          ],
        ]
      : []),
    ['Sidecar', `${status.version}, process ${status.pid}, in ${status.home}`],
  ];
  return joinLines(
    columns(rows),
    run?.status === 'interrupted' &&
      run.controls.includes('continue') &&
      '\nThe last run was cut short. "waymark run resume" goes on with what is left.',
    ...attention.map((problem) => `\nNeeds attention: ${describeFailure(problem)}`),
  );
}

/**
 * Returns the stopped sidecar's process id, or null if none was running. The socket closing is the sign of exit. The
 * wait for the id to vanish is short, since a dead process keeps it until its parent reaps it.
 */
async function stopSidecar(home: string): Promise<number | null> {
  const socket = await dial(home);
  if (!socket) return null;
  const connection = wrapSocket(socket, home);
  const signal = AbortSignal.timeout(STOP_TIMEOUT_MS);
  try {
    const { pid } = await connection.request('sidecar/stop', {}, signal);
    while (!socket.destroyed && !signal.aborted) await sleep(POLL_MS);
    if (signal.aborted)
      throw new WaymarkError('sidecar-unavailable', `The sidecar is still running. End process ${pid}.`);
    for (let tries = 0; tries < 50 && processExists(pid); tries++) await sleep(POLL_MS);
    return pid;
  } catch (error) {
    if (signal.aborted) throw error;
    // The sidecar was already exiting.
    await Promise.race([connection.closed, sleep(STOP_TIMEOUT_MS, undefined, { ref: false })]);
    return null;
  } finally {
    connection.close();
  }
}

function processExists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

export function addHealthCommands(program: Command): void {
  program
    .command('status')
    .description('show how memory stands in this project')
    .action(
      action(async ({ request, target }) => {
        const data = await request('sidecar/status', { target });
        return { data, text: describeStatus(data) };
      }),
    );

  program
    .command('doctor')
    .description('check everything that memory rests on; exits 3 if a check fails')
    .action(
      action(async ({ request, target }) => {
        const data = await request('sidecar/doctor', { target });
        const text = columns(data.checks.map(({ state, name, detail, fix }) => [state, name, withFix(detail, fix)]));
        return { data, text, exitCode: data.checks.some(({ state }) => state === 'failed') ? CHECK_NOT_MET : 0 };
      }),
    );

  program
    .command('stop')
    .description('end the sidecar; the next command starts it again')
    .action(
      action(async ({ home }) => {
        const pid = await stopSidecar(home);
        return {
          data: { stopped: pid !== null, pid },
          text: pid === null ? 'The sidecar was not running.' : 'The sidecar has exited.',
        };
      }),
    );
}
