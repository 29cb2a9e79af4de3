import { setImmediate as yieldTurn } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { inBatches, type Commit } from '../../memory/batches';
import type { Memory } from '../../memory/memory';
import { mergeNames } from './merge';
import { Names, takesAway, writeName } from './names';
import type { MemoryRecord, NameRecord } from './shapes';
import { mergeWalk, readWalk } from './walks';

const ENTRIES_PER_STEP = 500;

/** Points at a record without holding any of its words. */
export interface Entry {
  kind: 'note' | 'name' | 'walk';
  key: string;
}

/** What a record did to the store. `forgotten` is a note that was kept out, and `other` a change that shows nowhere. */
export type Effect = 'created' | 'updated' | 'unchanged' | 'forgotten' | 'erased' | 'walk' | 'other' | 'none';

/** Called in the record's transaction. `level` says that the store now holds no more than the record does. */
export type OnMerged = (record: MemoryRecord, effect: Effect, level: boolean) => void;

const SOURCES: [Entry['kind'], table: string, column: string][] = [
  ['name', 'tombstones', 'name_hash'],
  ['name', 'erased_versions', 'name_hash'],
  ['note', 'notes', 'id'],
  ['walk', 'walks', 'id'],
  ['walk', 'undone_walks', 'id'],
];

/** A store seen as records, which is all that sync and `export --all` know of it. */
export class Replica {
  private readonly names: Names;

  constructor(private readonly memory: Memory) {
    this.names = new Names(memory.store);
  }

  /** Everything in the store, a few at a time. Two entries may point at one record. */
  async *entries(): AsyncGenerator<Entry[]> {
    for (const [kind, table, column] of SOURCES) {
      const sql = `SELECT DISTINCT ${column} AS key FROM ${table} WHERE ${column} > ? ORDER BY 1 LIMIT ${ENTRIES_PER_STEP}`;
      for (let after: string | undefined = ''; after !== undefined;) {
        const rows: { key: string }[] = this.memory.store.all(sql, [after]);
        if (rows.length > 0) yield rows.map(({ key }) => ({ kind, key }));
        after = rows.at(-1)?.key;
        await yieldTurn();
      }
    }
  }

  /** The record of each entry, or undefined for a note that is gone. */
  read(entries: readonly Entry[]): (MemoryRecord | undefined)[] {
    this.names.refresh();
    return entries.map(({ kind, key }) => {
      if (kind === 'walk') return readWalk(this.memory.store, key);
      return kind === 'note' ? this.names.ofNote(key) : this.names.ofKey(key);
    });
  }

  /** Merges in records, no two of which have one key. */
  async merge(records: readonly MemoryRecord[], onMerged: OnMerged): Promise<void> {
    const erasing: MemoryRecord[] = [];
    const mergeAll = (commit: Commit, some: readonly MemoryRecord[]) =>
      inBatches(this.memory.store, commit, some, (record, opens) => {
        if (opens) this.names.refresh();
        if (!this.mergeOne(record, onMerged, commit === 'erase')) erasing.push(record);
      });
    await mergeAll('transact', records);
    await mergeAll('erase', erasing);
  }

  /** Gives false, having done nothing, for a record that erases when that is not allowed. */
  private mergeOne(record: MemoryRecord, onMerged: OnMerged, mayErase: boolean): boolean {
    if (record.type === 'walk') {
      const { changed, undone } = mergeWalk(this.memory.store, record);
      onMerged(record, changed ? (undone ? 'other' : 'walk') : 'none', undone === (record.walk === null));
      return true;
    }
    const own = this.names.ofKey(record.key, record.note?.name);
    const merged = mergeNames(own, record);
    if (!mayErase && takesAway(own, merged)) return false;
    const changed = !isDeepStrictEqual(own, merged);
    if (changed) writeName(this.memory, own, merged);
    // Erasing a note adds its own wording to the tombstone.
    const held = mayErase ? this.names.ofKey(record.key, (merged.note ?? own.note)?.name) : merged;
    onMerged(record, effectOf(own, record, merged, changed), isDeepStrictEqual(held, record));
    return true;
  }
}

function effectOf(own: NameRecord, given: NameRecord, merged: NameRecord, changed: boolean): Effect {
  if (own.note && !merged.note) return 'erased';
  if (!given.note) return changed ? 'other' : 'none';
  if (!merged.note || given.tombstones.length < merged.tombstones.length) return 'forgotten';
  if (!own.note) return 'created';
  return changed ? 'updated' : 'unchanged';
}
