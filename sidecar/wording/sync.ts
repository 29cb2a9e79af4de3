import { WaymarkError } from '../protocol/errors';
import type {
  BackupResult,
  Erase,
  PendingErasures,
  ServerProject,
  ServerStatus,
  SetupPlan,
  Synced,
  SyncProgress,
} from '../protocol/sync';
import { formatCount, formatDuration, plural } from './format';

export const LOCAL_ONLY_MESSAGE = 'No sync server is contacted. The models that you chose are still called.';

export const UNMATCHABLE_MESSAGE =
  'This project has no remote, so your other machines find it only by a name or by joining it.';

export const SEPARATED_MESSAGE =
  'This project now syncs by itself. Notes that were merged stay in both, and forgetting one here no longer reaches the other.';

const LEFT_SYNC_MESSAGES: Record<Erase, string> = {
  all: 'All your uploads were erased.',
  project: "This project's uploads were erased, and any others stay on the server.",
  none: 'Your uploads stay on the server.',
};

export function describeLeaving({ erased, pending }: { erased: Erase } & PendingErasures): string {
  const partly = pending && erased !== 'none';
  return `Local only is on. ${partly ? 'The uploads were erased only where this machine was linked.' : LEFT_SYNC_MESSAGES[erased]}`;
}

/** Several lines: what would be uploaded, and what would not. */
export function describeSetupPlan({ going, staying, ...later }: SetupPlan): string {
  const lines = going.map(({ name, folder, notes, memory, backup }) => {
    const what = [memory && plural(notes, 'note'), backup && 'conversations from now on'].filter(Boolean);
    return `- ${name}${folder ? ` (${folder})` : ''}: ${what.join(', and ')}`;
  });
  if (later.memory || later.backup) lines.push('- Any project that you turn on later');
  return [
    lines.length > 0 ? 'These would go to the server, encrypted:' : 'Nothing would be uploaded.',
    ...lines,
    ...(staying.length > 0 ? [`Staying on this machine: ${staying.join(', ')}.`] : []),
  ].join('\n');
}

export const setupQuestion = ({ localOnly }: SetupPlan) =>
  localOnly ? 'Turn Local only off and set up sync?' : 'Sync with this server?';

/** Refuses a setup that nobody has agreed to. */
export function consentError(plan: SetupPlan): WaymarkError {
  const lead = plan.localOnly
    ? 'Local only is on, and setting up sync would turn it off.'
    : 'Local only is off, but a server is linked only when you agree.';
  const message = `${lead} No server was contacted.\n${describeSetupPlan(plan)}\n`;
  return new WaymarkError(plan.localOnly ? 'local-only' : 'forbidden', message, { action: 'consent-to-sync' });
}

export function describeServerProject({ similar, sampleNotes }: ServerProject): string {
  const notes = sampleNotes.length > 0 ? `notes such as ${sampleNotes.join(', ')}` : 'no notes';
  return similar ? `same first commit or path; ${notes}` : notes;
}

export function describeMatching({ matchable, recognisedBy }: { matchable: boolean; recognisedBy: string }): string {
  return matchable ? `known by ${recognisedBy}` : `has ${recognisedBy}`;
}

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
