import type { ServerStatus, SyncStatus } from '../../../protocol/sync';
import { describeLastSync, describeMatching, LOCAL_ONLY_MESSAGE, UNMATCHABLE_MESSAGE } from '../../../wording/sync';
import { formatDuration, plural } from '../../../wording/format';
import { describeFailure, withFix } from '../../../wording/fixes';
import { columns, joinLines } from '../terminal';

function describeServerFailure(status: ServerStatus | null): string | undefined {
  if (!status?.failure) return undefined;
  const retry =
    status.retryAt && ` The next try is in ${formatDuration(Math.max(1000, Date.parse(status.retryAt) - Date.now()))}.`;
  return `\nNeeds attention: ${describeFailure(status.failure)}${retry ?? ''}`;
}

export function describeSyncStatus(status: SyncStatus): string {
  const { localOnly, memory, backup, automatic, server, team } = status;
  const pending = status.pending.map((erasure) => `\n${describeFailure(erasure)}`);
  if (localOnly) {
    const next = '"waymark sync setup URL" links this machine to a PostgreSQL database.';
    return joinLines(`Local only is on. ${LOCAL_ONLY_MESSAGE}`, next, ...pending);
  }
  const rows = [
    ['Local only', 'off'],
    ['Server', server ? `${server.where}, schema ${server.schema}` : 'none; see "waymark sync setup"'],
    ['Sync memory', memory ? 'on' : 'off'],
    [
      'Back up',
      `${backup ? 'on' : 'off'}${server?.backedUp ? `; ${plural(server.backedUp, 'conversation')} backed up` : ''}`,
    ],
  ];
  if (server) rows.push(['This project', describeMatching(server)], ['Last synced', describeLastSync(server)]);
  if (team) {
    rows.push(
      ['Team', `${team.space} on ${team.where}, as ${team.author}`],
      ['Team notes', `${plural(team.shared, 'note')} of yours, ${team.received} from teammates`],
      ['Team synced', describeLastSync(team)],
    );
  }
  return joinLines(
    columns(rows),
    !automatic &&
      (server ?? team) &&
      withFix('\nMemory is not on here, so this project uploads nothing, and fetches only when asked.', {
        action: 'turn-on',
      }),
    server?.matchable === false && withFix(`\n${UNMATCHABLE_MESSAGE}`, { action: 'match-project' }),
    ...pending,
    describeServerFailure(server),
    describeServerFailure(team),
  );
}
