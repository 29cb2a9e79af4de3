import { recutTitle } from '../../conversations/old-titles';
import { isDeleted } from '../../conversations/tombstones';
import { storedKeyOf } from '../../conversations/conversation-keys';
import type { Memory } from '../../memory/memory';
import type { BackupResult } from '../../protocol/sync';
import { scrubTranscript } from '../../transcripts/scrub-messages';
import {
  readConversationRow,
  messageDigests,
  emptyBackupResult,
  isReplyInProgress,
  recordUpload,
  type OnProgress,
} from './upload-backups';
import type { RemoteBackups, BackupPart } from '../remote/remote-backups';

/** Adds the backed-up messages that the store lacks. It removes nothing and starts no walk. */
export async function restoreBackups(
  memory: Memory,
  backups: RemoteBackups,
  onProgress?: OnProgress,
): Promise<BackupResult> {
  const listed = [...(await backups.list())];
  const result = emptyBackupResult(listed.length);
  for (const [done, [label, [anyPart]]] of listed.entries()) {
    onProgress?.(done, listed.length);
    const all = await backups.partsOf(label);
    const parts = all.filter((part) => part !== undefined);
    if (parts.length < all.length) result.damaged++;
    const openingOf = ({ source, opening }: BackupPart) => (source === 'plain' ? opening : '');
    for (const opening of new Set(parts.map(openingOf))) {
      const own = parts.filter((part) => openingOf(part) === opening);
      const last = own.at(-1);
      if (last) result[await restoreConversation(memory, last, own, anyPart)]++;
    }
  }
  return result;
}

async function restoreConversation(
  memory: Memory,
  last: BackupPart,
  parts: BackupPart[],
  partId: string | undefined,
): Promise<Exclude<keyof BackupResult, 'total'>> {
  const { store, catalogue } = memory;
  const latest = new Map(parts.flatMap((part) => part.messages.map((message) => [message.key, message])));
  const messages = [...latest.values()].sort((a, b) => a.place - b.place).map(({ place, ...message }) => message);
  const { id, source, title, cwd, branch } = last;
  const compacted = messages.findIndex(({ key }) => key === last.compacted) + 1;
  // A machine with an earlier release may have uploaded it.
  const transcript = scrubTranscript({
    id,
    source,
    title: recutTitle(title, messages),
    cwd: cwd ?? undefined,
    branch: branch ?? undefined,
    messages,
    replying: false,
    compacted,
  });
  const key = storedKeyOf(store, transcript, last.path ?? undefined);
  const texts = await catalogue.text?.read(key);

  const here = readConversationRow(store, key);
  const admitted = catalogue.storablePart(transcript, last.path ?? undefined);
  if (!admitted || isDeleted(store, last.key)) return 'deleted';
  const listed = store.all<{ key: string }>('SELECT key FROM messages WHERE conversation = ?', [key]);
  const known = new Set(listed.flatMap((row) => (texts?.has(row.key) ? row.key : [])));
  if (admitted.messages.every((message) => known.has(message.key))) return 'unchanged';
  if (here && isReplyInProgress(here)) return 'replying';

  store.transact(() => {
    // Clearing the digest has a message whose text was lost stored again at its old position.
    for (const row of listed) {
      if (!known.has(row.key))
        store.run(`UPDATE messages SET digest = '' WHERE conversation = ? AND key = ?`, [key, row.key]);
    }
    const own = transcript.messages.map((message) => texts?.get(message.key) ?? message);
    catalogue.save({ ...transcript, messages: own }, here?.path ?? last.path ?? undefined);
    if (!here && key === last.key) recordUpload(store, key, partId, messageDigests(memory, key), title);
  });
  return 'copied';
}
