import { isDeepStrictEqual } from 'node:util';
import type { Store } from '../../store/store';
import { isForgottenBy, mergeNames, withoutRemovedText } from '../records/merge-names';
import { NameRecordReader } from '../records/name-records';
import { MemoryRecord, type NameRecord } from '../records/record-schemas';
import type { Stream } from '../remote/stream';

/**
 * Removes from a stream what a store has erased. It uploads no text of the store's and merges nothing into it, so it
 * is safe for a project that is off, and for a stream that the project has left.
 */
export async function eraseRecords(store: Store, stream: Stream): Promise<void> {
  const reader = new NameRecordReader(store);
  // A record that another machine changes meanwhile refuses the write, and is read again further on.
  for (let cursor = 0; cursor < stream.head;) {
    const page = await stream.read(cursor, MemoryRecord);
    cursor = page.cursor;
    const changed = page.values.flatMap((record) =>
      record.type === 'name' ? (withoutErased(record, reader.ofKey(record.key, record.note?.name ?? '')) ?? []) : [],
    );
    if (changed.length > 0) await stream.write(changed, cursor);
  }
}

/** The record without what `own` has erased, or undefined if it holds none of that. */
function withoutErased(record: NameRecord, own: NameRecord): NameRecord | undefined {
  const { note } = record;
  if (!note) return undefined;
  if (isForgottenBy(record, own)) return mergeNames(record, { ...own, note: null });

  const erasedVersions = note.versions.map(({ id }) => id).filter((id) => own.erasedVersions.includes(id));
  const versions = note.versions.map((version) =>
    withoutRemovedText(version, own.note?.versions.find(({ id }) => id === version.id) ?? version),
  );
  if (erasedVersions.length === 0 && isDeepStrictEqual(versions, note.versions)) return undefined;
  return mergeNames({ ...record, note: { ...note, versions } }, { ...record, note: null, erasedVersions });
}
