import type { ServerStatus, SyncStatus } from '../../../protocol/sync';
import { describeLastSync, isKnownByPath, LOCAL_ONLY_MESSAGE } from '../../../wording/sync';
import { formatDuration, plural } from '../../../wording/format';
import { describeFailure } from '../../../wording/fixes';
import { columns, joinLines } from '../terminal';

function describeServerFailure(status: ServerStatus | null): string | undefined {
  if (!status?.failure) return undefined;
  const retry =
    status.retryAt && ` The next try is in ${formatDuration(Math.max(1000, Date.parse(status.retryAt) - Date.now()))}.`;
  return `\nNeeds attention: ${describeFailure(status.failure)}${retry ?? ''}`;
}

export function describeSyncStatus({ localOnly, memory, backup, automatic, server, team }: SyncStatus): string {
  if (localOnly)
    return `Local only is on. ${LOCAL_ONLY_MESSAGE}\n"waymark sync setup URL" links this machine to a PostgreSQL database.`;
  const rows = [
    ['Local only', 'off'],
    ['Server', server ? `${server.where}, schema ${server.schema}` : 'none; see "waymark sync setup"'],
    ['Sync memory', memory ? 'on' : 'off'],
    [
      'Back up',
      `${backup ? 'on' : 'off'}${server?.backedUp ? `; ${plural(server.backedUp, 'conversation')} backed up` : ''}`,
    ],
  ];
  if (server) rows.push(['This project', `known by ${server.recognisedBy}`], ['Last synced', describeLastSync(server)]);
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
      '\nMemory is not on here, so this project syncs only with "waymark sync now". "waymark on" turns it on.',
    isKnownByPath(server) &&
      '\nIf this folder has another path on your other machines, run "waymark config set sync.name NAME --scope project" on each.',
    describeServerFailure(server),
    describeServerFailure(team),
  );
}
