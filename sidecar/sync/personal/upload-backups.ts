import { isDeleted } from '../../conversations/tombstones';
import type { Privacy } from '../../conversations/privacy';
import type { Memory } from '../../memory/memory';
import { failureOf } from '../../protocol/errors';
import type { BackupResult } from '../../protocol/sync';
import type { Store } from '../../store/store';
import { sha256 } from '../../system/ids';
import type { RemoteBackups, BlockReason, BackupPart } from '../remote/remote-backups';

/** A reply that has been unfinished for longer than this counts as abandoned, and is backed up as it is. */
const ABANDONED_REPLY_MS = 60 * 60_000;
const MESSAGES_PER_PART = 500;

export const CONVERSATION_TABLES = ['conversations', 'messages', 'deleted_conversations'];

export type OnProgress = (done: number, total: number) => void;
type BackupOutcome = Exclude<keyof BackupResult, 'total'>;
type ConversationRow = Omit<BackupPart, 'messages' | 'opening'> & {
  replying: number;
  last_at: string;
  private: number;
};
/** A row of the store's `backups` table: what was last uploaded of a conversation. */
interface BackupRow {
  /**
   * `kept`: backed up. `refused`: the server blocked its upload. `private-elsewhere`: it is private here because another
   * machine marked it. `was-private`: the server may or may not still
   * block it, because the request was interrupted or the stream position has been reset since.
   */
  state: 'kept' | BlockReason | 'refused' | 'private-elsewhere' | 'was-private';
  messages: number | null;
  title: string | null;
  digest: string | null;
  part: string | null;
}

export function emptyBackupResult(total: number): BackupResult {
  return { total, copied: 0, unchanged: 0, replying: 0, private: 0, deleted: 0, damaged: 0 };
}

export function readConversationRow(store: Store, key: string): ConversationRow | undefined {
  const columns = 'key, id, source, title, cwd, branch, path, compacted, replying, last_at, private';
  return store.all<ConversationRow>(`SELECT ${columns} FROM conversations WHERE key = ?`, [key])[0];
}

export function isReplyInProgress({ replying, last_at }: ConversationRow): boolean {
  return replying === 1 && Date.now() - Date.parse(last_at) < ABANDONED_REPLY_MS;
}

/**
 * Conversations whose deletion or privacy the server has yet to learn of. `open` means that a private mark was lifted.
 */
export function pendingBackupRemovals(store: Store): { key: string; state: BlockReason | 'open' }[] {
  return store.all(
    `SELECT key, wanted AS state FROM (
       SELECT key, 'deleted' AS wanted FROM deleted_conversations UNION ALL SELECT key, 'private' FROM conversations WHERE private)
     LEFT JOIN backups ON conversation = key WHERE coalesce(state, '') NOT IN (wanted, wanted || '-elsewhere', 'deleted')
     UNION ALL SELECT key, 'open' FROM backups CROSS JOIN conversations ON conversation = key
     WHERE state IN ('private', 'private-elsewhere', 'was-private') AND NOT private`,
  );
}

/** In each copy, removes deleted and private conversations, and unblocks those whose private mark was lifted. */
export async function removeBackups(memory: Memory, copies: RemoteBackups[], privacy: Privacy): Promise<void> {
  const { store, catalogue, ledger } = memory;
  privacy.applyTo(memory);
  for (const { key, state } of pendingBackupRemovals(store)) {
    const forks = catalogue.forksOf(key);
    if (state === 'open') {
      for (const backups of copies) await backups.unblock(key);
      for (const fork of forks) store.run('UPDATE backups SET title = NULL WHERE conversation = ?', [fork.key]);
      store.run('DELETE FROM backups WHERE conversation = ?', [key]);
      continue;
    }
    // A fork's backup loses the turns that it shares with a private conversation, and keeps its own.
    for (const fork of state === 'private' ? forks : []) {
      store.run('UPDATE backups SET digest = NULL WHERE conversation = ?', [fork.key]);
      for (const backups of copies) await backups.removeMessages(fork.key, ledger.privateMessageKeys(fork.key));
    }
    // If the next call is interrupted, the server may already have the block, which an undo must still lift.
    if (state === 'private') recordState(store, key, 'was-private');
    for (const backups of copies) await backups.remove(key, state);
    recordState(store, key, state);
  }
}

export function recordState(store: Store, key: string, state: BackupRow['state']): void {
  store.run('INSERT OR REPLACE INTO backups (conversation, state) VALUES (?, ?)', [key, state]);
}

/** Backed-up conversations that have changed, and others that have had a turn after `since`. */
export function pendingBackupUploads(store: Store, since: string): string[] {
  const rows = store.all<{ key: string; title: string; sent: string | null; grown: number }>(
    `SELECT key, own.title, backups.title AS sent,
       backups.messages IS NOT (SELECT count(*) FROM messages WHERE conversation = own.key) AS grown
     FROM conversations AS own LEFT JOIN backups ON conversation = key
     WHERE NOT private AND (state = 'kept' OR (last_at >= ? AND coalesce(state, 'refused') = 'refused'))`,
    [since],
  );
  return rows.filter(({ title, sent, grown }) => grown || sent !== sha256(title)).map(({ key }) => key);
}

export async function uploadBackups(
  memory: Memory,
  backups: RemoteBackups,
  privacy: Privacy,
  keys: Iterable<string>,
  onProgress?: (done: number) => void,
): Promise<BackupResult> {
  const result = emptyBackupResult(0);
  for (const key of keys) {
    onProgress?.(result.total);
    result.total++;
    result[await uploadConversation(memory, backups, privacy, key)]++;
  }
  return result;
}

/**
 * Uploads only the new messages if the earlier ones are unchanged and still on the server, and otherwise all of them.
 */
async function uploadConversation(
  memory: Memory,
  backups: RemoteBackups,
  privacy: Privacy,
  key: string,
): Promise<BackupOutcome> {
  const { store, catalogue, ledger } = memory;
  const before = readConversationRow(store, key);
  if (before && !before.private && isReplyInProgress(before)) return 'replying';
  const label = backups.labelOf(key);
  const remoteParts = (await backups.list(label)).get(label) ?? [];

  privacy.applyTo(memory);
  const described = readConversationRow(store, key);
  if (!described || isDeleted(store, key)) return 'deleted';
  if (described.private) return 'private';
  const digests = messageDigests(memory, key);
  const [sent] = store.all<BackupRow>('SELECT * FROM backups WHERE conversation = ?', [key]);
  const intact =
    remoteParts.includes(sent?.part ?? '') && sent?.digest === sha256(digests.slice(0, sent?.messages ?? 0).join());
  const from = intact ? (sent.messages ?? 0) : 0;
  const title = sha256(described.title);
  if (intact && from === digests.length && sent.title === title) return 'unchanged';

  const all = await catalogue.messages(key).catch((error: unknown) => {
    if (failureOf(error).code !== 'store-damaged') throw error;
  });
  if (!all) return 'damaged';
  const hidden = ledger.privateMessageKeys(key);
  const messages = all
    .map((message, place) => ({ ...message, place }))
    .filter(({ key, place }) => place >= from && !hidden.has(key));
  const { replying, last_at, private: isPrivate, ...description } = described;
  let part: string | undefined;
  for (let start = 0; start === 0 || start < messages.length; start += MESSAGES_PER_PART) {
    const some = messages.slice(start, start + MESSAGES_PER_PART);
    part = await backups.add({ ...description, opening: all[0]?.key ?? '', messages: some as BackupPart['messages'] });
    if (part === undefined) break;
  }
  if (part === undefined) {
    const deleted = await backups.isDeleted(key);
    recordUpload(store, key, undefined, digests, described.title, deleted ? 'deleted' : 'refused');
    return deleted ? 'deleted' : 'private';
  }
  recordUpload(store, key, part, digests, described.title);
  return remoteParts.includes(part) && from === 0 ? 'unchanged' : 'copied';
}

/**
 * A digest for each message. One shared with a private conversation gets '', so that lifting the mark counts as a
 * change.
 */
export function messageDigests({ store, ledger }: Memory, conversation: string): string[] {
  const hidden = ledger.privateMessageKeys(conversation);
  const sql = 'SELECT key, digest FROM messages WHERE conversation = ? ORDER BY position';
  return store
    .all<{ key: string; digest: string }>(sql, [conversation])
    .map(({ key, digest }) => (hidden.has(key) ? '' : digest));
}

export function recordUpload(
  store: Store,
  key: string,
  part: string | undefined,
  digests: string[],
  title: string,
  state: BackupRow['state'] = 'kept',
): void {
  const values = [key, state, sha256(title), digests.length, sha256(digests.join()), part];
  store.run('INSERT OR REPLACE INTO backups VALUES (?, ?, ?, ?, ?, ?)', values);
}
