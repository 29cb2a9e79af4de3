import type { Store } from '../../store/store';
import { words } from '../../text/words';
import { NameRecordReader } from '../records/name-records';
import { mergeNames } from '../records/merge-names';
import { MemoryRecord, type NameRecord } from '../records/record-schemas';
import type { Stream } from '../remote/stream';
import { isTombstoneOf } from '../../notes/tombstones';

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
  // Another note of the same name is spared, since this store may never have seen it.
  const unseen = own.tombstones.filter(({ id }) => !record.tombstones.some((known) => known.id === id));
  const bodies = note.versions.map(({ body }) => body);
  if (unseen.some((tombstone) => isTombstoneOf(tombstone, note.id, bodies)))
    return mergeNames(record, { ...own, note: null });

  const erasedVersions = note.versions.map(({ id }) => id).filter((id) => own.erasedVersions.includes(id));
  // Forgetting a note also removes its words from other notes' cues.
  const versions = note.versions.map((version) => {
    const cues = own.note?.versions.find(({ id }) => id === version.id)?.cues ?? version.cues;
    const allowed = new Set(words(cues));
    const sent = words(version.cues);
    const kept = sent.filter((word) => allowed.has(word));
    return kept.length === sent.length ? version : { ...version, cues: kept.join(' ') };
  });
  if (erasedVersions.length === 0 && versions.every((version, at) => version === note.versions[at])) return undefined;
  return mergeNames({ ...record, note: { ...note, versions } }, { ...record, note: null, erasedVersions });
}
