import type { BackupResult, Erase, ServerStatus, Synced, SyncProgress, SyncStatus } from '../protocol/sync';
import { formatCount, formatDuration, plural } from './format';

export const LOCAL_ONLY_MESSAGE = 'No sync server is contacted. The models that you chose are still called.';

export const LEFT_SYNC_MESSAGES: Record<Erase, string> = {
  all: 'Local only is on. All your uploads were erased.',
  project: "Local only is on. This project's uploads were erased, and any others stay on the server.",
  none: 'Local only is on. Your uploads stay on the server.',
};

/** Whether the project is matched by path alone, as a folder outside any repository is. */
export const isKnownByPath = (server: SyncStatus['server']) => server?.recognisedBy.startsWith('its path') === true;

export function describeSynced({ sent, received, backedUp }: Synced): string {
  if (sent + received + backedUp === 0) return 'Everything is in sync.';
  const backups = backedUp > 0 ? ` Backed up ${plural(backedUp, 'conversation')}.` : '';
  return `Sent ${plural(sent, 'change')} and received ${formatCount(received)}.${backups}`;
}

export function describeBackup(task: 'upload' | 'restore', result: BackupResult): string {
  const up = task === 'upload';
  if (result.total === 0)
    return up
      ? 'This project has no conversations to upload.'
      : 'This project has no backups, so there is nothing to restore.';
  const others: [number, string][] = [
    [result.unchanged, up ? 'Already backed up' : 'Already here'],
    [result.replying, 'Left out because a reply was still arriving'],
    [result.private, 'Left out as private'],
    [result.deleted, 'Left out as deleted'],
    [result.damaged, 'Damaged'],
  ];
  const counted = others.filter(([count]) => count > 0).map(([count, what]) => `${what}: ${formatCount(count)}.`);
  return [`${up ? 'Uploaded' : 'Restored'} ${plural(result.copied, 'conversation')}.`, ...counted].join(' ');
}

export function describeSyncProgress({ task, done, total = 0 }: SyncProgress): string {
  if (task === 'memory') return `Syncing memory: ${plural(done, 'change')}`;
  return `${task === 'upload' ? 'Uploading' : 'Restoring'} ${formatCount(done + 1)} of ${formatCount(total)}`;
}

/** The time since the last sync, then any waiting changes and unreadable records. */
export function describeLastSync({ syncedAt, waiting, unreadable }: ServerStatus): string {
  const last = syncedAt ? `${formatDuration(Math.max(1000, Date.now() - Date.parse(syncedAt)))} ago` : 'never';
  const more = [
    waiting > 0 && `${plural(waiting, 'change')} waiting`,
    unreadable > 0 && `${plural(unreadable, 'record')} could not be decrypted`,
  ];
  return [last, ...more].filter(Boolean).join('; ');
}
