import type { Memory } from '../../memory/memory';
import type { RecordCounts } from '../../protocol/sync';
import { saveAnchor, saveCursor, type StreamPosition } from '../stream-position';
import { Replica, type MergeEffect, type RecordRef } from '../records/replica';
import { MemoryRecord } from '../records/record-schemas';
import type { Stream } from '../remote/stream';

const RECORDS_PER_WRITE = 200;
/** After receiving this many records, update the search index here, so that the next prompt need not wait for it. */
const INDEX_AFTER_RECORDS = 200;
const UNCOUNTED_EFFECTS: MergeEffect[] = ['none', 'unchanged', 'forgotten'];

interface ExchangeOptions {
  onProgress?: (counts: RecordCounts) => void;
  /** Asked before each write. Once it is false, the rest stays in the outbox. */
  mayUpload: () => boolean;
}

/**
 * Downloads and merges a stream's new records, then uploads the store's outbox. A record is written only over a state
 * that this store has merged, so a note forgotten elsewhere is erased here before it could be sent back. It is safe to
 * interrupt at any point and run again.
 */
export async function exchangeRecords(
  memory: Memory,
  stream: Stream,
  position: StreamPosition,
  { onProgress = () => undefined, mayUpload }: ExchangeOptions,
): Promise<RecordCounts> {
  const { store } = memory;
  const replica = new Replica(memory);
  const counts = { sent: 0, received: 0 };
  let { cursor } = position;

  async function queueEverything(): Promise<void> {
    store.run('UPDATE stream SET queuing = 1');
    for await (const entries of replica.allRefs()) {
      store.transact(() => {
        for (const { kind, key } of entries) store.run('INSERT OR IGNORE INTO outbox VALUES (?, ?, 0)', [kind, key]);
      });
    }
    store.run('UPDATE stream SET queued = 1');
  }

  async function receive(): Promise<void> {
    while (cursor < stream.head) {
      const page = await stream.read(cursor, MemoryRecord);
      await replica.merge(page.values, (record, effect, inSync) => {
        if (!UNCOUNTED_EFFECTS.includes(effect)) counts.received++;
        if (!inSync) return;
        for (const { kind, key } of refsOf(record))
          store.run('DELETE FROM outbox WHERE kind = ? AND key = ?', [kind, key]);
      });
      saveCursor(store, (cursor = page.cursor), page.unreadable);
      onProgress(counts);
    }
  }

  async function send(entries: (RecordRef & { changes: number })[]): Promise<void> {
    const records = replica.read(entries);
    const present = records.filter((record) => record !== undefined);
    const written = present.length > 0 ? await stream.write(present, cursor) : { taken: new Set(), cursor };
    store.transact(() => {
      for (const [at, { kind, key, changes }] of entries.entries()) {
        const record = records[at];
        if (record && !written.taken.has(record.key)) continue;
        // An entry that changed during the upload stays in the outbox.
        store.run('DELETE FROM outbox WHERE kind = ? AND key = ? AND changes = ?', [kind, key, changes]);
      }
      saveCursor(store, (cursor = written.cursor));
    });
    counts.sent += written.taken.size;
    onProgress(counts);
  }

  if (!position.queued) await queueEverything();
  for (;;) {
    await receive();
    // Names and notes sort before walks, so a walk's ledger marks never arrive before the notes that it saved.
    const entries = store.all<RecordRef & { changes: number }>(
      `SELECT * FROM outbox ORDER BY kind, key LIMIT ${RECORDS_PER_WRITE}`,
    );
    if (entries.length === 0 || !mayUpload()) break;
    await send(entries);
  }
  await saveAnchor(store, stream, cursor);
  if (counts.received >= INDEX_AFTER_RECORDS) await memory.index.ready();
  return counts;
}

function refsOf(record: MemoryRecord): RecordRef[] {
  const own: RecordRef = { kind: record.type, key: record.key };
  return record.type === 'name' && record.note ? [own, { kind: 'note', key: record.note.id }] : [own];
}
