import { isDeepStrictEqual } from 'node:util';
import { inBatches, type CommitKind } from '../../store/batches';
import type { Memory } from '../../memory/memory';
import { scrubNoteAgain } from '../../notes/scrub-again';
import { nameHash } from '../../notes/tombstones';
import { mergeNames, sparingNamesake } from './merge-names';
import { NameRecordReader, removesText, writeNameRecord } from './name-records';
import type { MemoryRecord, NameRecord } from './record-schemas';
import { mergeWalk, readWalk } from './walk-records';
import { eachInSlices, giveWay } from '../../system/time-slices';

const REFS_PER_BATCH = 500;

/** Identifies a record without holding any of its text. */
export interface RecordRef {
  kind: 'note' | 'name' | 'walk';
  key: string;
}

/**
 * What merging a record did. `forgotten`: its note was kept out by a tombstone. `other`: a change that users do not
 * see.
 */
export type MergeEffect = 'created' | 'updated' | 'unchanged' | 'forgotten' | 'erased' | 'walk' | 'other' | 'none';

/** Called in the record's transaction. `inSync` is true if the store has nothing to add to the record. */
export type OnMerged = (record: MemoryRecord, effect: MergeEffect, inSync: boolean) => void;

const SOURCES: [RecordRef['kind'], table: string, column: string][] = [
  ['name', 'tombstones', 'name_hash'],
  ['name', 'erased_versions', 'name_hash'],
  ['note', 'notes', 'id'],
  ['walk', 'walks', 'id'],
  ['walk', 'undone_walks', 'id'],
];

/** Reads and merges a store as records. Sync and the full export use a store only through this. */
export class Replica {
  private readonly names: NameRecordReader;

  constructor(private readonly memory: Memory) {
    this.names = new NameRecordReader(memory.store);
  }

  /** Yields a reference to every record, in batches. Two references may lead to the same record. */
  async *allRefs(): AsyncGenerator<RecordRef[]> {
    for (const [kind, table, column] of SOURCES) {
      const sql = `SELECT DISTINCT ${column} AS key FROM ${table} WHERE ${column} > ? ORDER BY 1 LIMIT ${REFS_PER_BATCH}`;
      for (let after: string | undefined = ''; after !== undefined;) {
        const rows: { key: string }[] = this.memory.store.all(sql, [after]);
        if (rows.length > 0) yield rows.map(({ key }) => ({ kind, key }));
        after = rows.at(-1)?.key;
        await giveWay();
      }
    }
  }

  /** The record of each entry, or undefined for a note that is gone. */
  read(entries: readonly RecordRef[]): (MemoryRecord | undefined)[] {
    this.names.refresh();
    return entries.map(({ kind, key }) => {
      if (kind === 'walk') return readWalk(this.memory.store, key);
      return kind === 'note' ? this.names.ofNote(key) : this.names.ofKey(key);
    });
  }

  /** The keys must be distinct. Records that remove text are merged last, in erasing transactions. */
  async merge(records: readonly MemoryRecord[], onMerged: OnMerged): Promise<void> {
    const { store, traces } = this.memory;
    const erasing: MemoryRecord[] = [];
    const names: string[] = [];
    const mergeAll = (commit: CommitKind, some: readonly MemoryRecord[]) =>
      inBatches(store, commit, some, (record, startsBatch) => {
        if (startsBatch) this.names.refresh();
        if (this.mergeOne(record, onMerged, commit === 'erase')) return;
        erasing.push(record);
        if (record.type === 'name' && record.tombstones.length > 0)
          names.push(this.names.ofKey(record.key, record.note?.name).note?.name ?? '');
      });
    const work = async () => {
      await mergeAll('transact', records);
      await traces.before(names, () => mergeAll('erase', erasing));
    };
    await (records.some((record) => record.type === 'name' && !record.note)
      ? this.names.withHashedNames(work)
      : work());
  }

  /** Every record, once. */
  readAll(): Promise<MemoryRecord[]> {
    return this.names.withHashedNames(async () => {
      const records = new Map<string, MemoryRecord>();
      for await (const refs of this.allRefs()) {
        await eachInSlices(refs, (ref) => {
          for (const record of this.read([ref])) if (record) records.set(record.key, record);
        });
      }
      return [...records.values()];
    });
  }

  /** Returns false, and does nothing, if the record would remove text and `mayErase` is false. */
  private mergeOne(record: MemoryRecord, onMerged: OnMerged, mayErase: boolean): boolean {
    if (record.type === 'walk') {
      const { changed, undone } = mergeWalk(this.memory.store, record);
      onMerged(record, changed ? (undone ? 'other' : 'walk') : 'none', undone === (record.walk === null));
      return true;
    }
    const given = scrubbed(record);
    const stored = this.names.ofKey(given.key, given.note?.name);
    const [own, incoming] = [sparingNamesake(stored, given), sparingNamesake(given, stored)];
    const merged = mergeNames(own, incoming);
    if (!mayErase && removesText(own, merged)) return false;
    const changed = !isDeepStrictEqual(stored, merged);
    if (changed) writeNameRecord(this.memory, own, merged);
    // Erasing a note adds its sketch to the tombstone, so read the record again.
    const held = mayErase ? this.names.ofKey(incoming.key, (merged.note ?? own.note)?.name) : merged;
    onMerged(record, effectOf(own, incoming, merged, changed), isDeepStrictEqual(held, record));
    return true;
  }
}

/** The record may come from an earlier release. If its name held a secret, its tombstones belong to the old name. */
function scrubbed(record: NameRecord): NameRecord {
  const note = record.note && scrubNoteAgain(record.note);
  if (!note || note.name === record.note?.name) return { ...record, note };
  return { ...record, note, key: nameHash(note.name), tombstones: [] };
}

function effectOf(own: NameRecord, incoming: NameRecord, merged: NameRecord, changed: boolean): MergeEffect {
  if (own.note && !merged.note) return 'erased';
  if (!incoming.note) return changed ? 'other' : 'none';
  if (!merged.note || incoming.tombstones.length < merged.tombstones.length) return 'forgotten';
  if (!own.note) return 'created';
  return changed ? 'updated' : 'unchanged';
}
