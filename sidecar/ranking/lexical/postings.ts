import type { Steps } from '../../system/time-slices';

export const ITEMS_PER_STEP = 1000;

/** A posting is a document's number and, in the low byte, the term's weight in it. */
export const WEIGHT_BITS = 8;

export type Uint32Buffer = Uint32Array<ArrayBuffer>;

/** All the lists concatenated, in the order of `terms`. */
export interface PostingsSnapshot {
  terms: string[];
  counts: Uint32Buffer;
  pool: Uint32Buffer;
}

export function withCapacity(array: Uint32Buffer, needed: number): Uint32Buffer {
  if (needed <= array.length) return array;
  const larger = new Uint32Array(Math.max(needed, Math.ceil(array.length * 1.5)));
  larger.set(array);
  return larger;
}

const NONE = new Uint32Array(0);

/**
 * A list of postings for each term, all in one typed array. A list that fills moves to the end with more room, so
 * appending is cheap and reading is one scan of adjacent memory.
 */
export class Postings {
  private readonly termIds = new Map<string, number>();
  private starts = NONE;
  private counts = NONE;
  private capacities = NONE;
  private pool = NONE;
  private used = 0;

  /** Fills an empty one. */
  *load({ terms, counts, pool }: PostingsSnapshot): Steps {
    this.pool = pool;
    this.counts = counts;
    this.capacities = counts.slice();
    this.starts = new Uint32Array(terms.length);
    for (let id = 0; id < terms.length; id++) {
      this.termIds.set(terms[id] ?? '', id);
      this.starts[id] = this.used;
      this.used += counts[id] ?? 0;
      if (id % ITEMS_PER_STEP === 0) yield;
    }
  }

  append(term: string, posting: number): void {
    const id = this.termIds.get(term) ?? this.addTerm(term);
    const count = this.counts[id] ?? 0;
    let start = this.starts[id] ?? 0;
    if (count === this.capacities[id]) {
      const capacity = count * 2 + 1;
      this.pool = withCapacity(this.pool, this.used + capacity);
      this.pool.copyWithin(this.used, start, start + count);
      start = this.starts[id] = this.used;
      this.capacities[id] = capacity;
      this.used += capacity;
    }
    this.pool[start + count] = posting;
    this.counts[id] = count + 1;
  }

  /** A view that is valid until the next append. */
  of(term: string): Uint32Array {
    const id = this.termIds.get(term);
    if (id === undefined) return NONE;
    const start = this.starts[id] ?? 0;
    return this.pool.subarray(start, start + (this.counts[id] ?? 0));
  }

  /** A compact copy. `renumbered` gives each document's new number, or -1 to leave it out. Later ones are left out. */
  *snapshot(renumbered: Int32Array): Steps<PostingsSnapshot> {
    const terms: string[] = [];
    const counts = new Uint32Array(this.termIds.size);
    const pool = new Uint32Array(this.counts.reduce((sum, count) => sum + count, 0));
    let used = 0;
    for (const [term, id] of this.termIds) {
      if (id % ITEMS_PER_STEP === 0) yield;
      const before = used;
      const start = this.starts[id] ?? 0;
      for (let at = start, end = start + (this.counts[id] ?? 0); at < end; at++) {
        const posting = this.pool[at] ?? 0;
        const number = renumbered[posting >>> WEIGHT_BITS] ?? -1;
        if (number >= 0) pool[used++] = (number << WEIGHT_BITS) | (posting & 0xff);
      }
      if (used > before) counts[terms.push(term) - 1] = used - before;
    }
    return { terms, counts: counts.subarray(0, terms.length), pool: pool.subarray(0, used) };
  }

  private addTerm(term: string): number {
    const id = this.termIds.size;
    this.termIds.set(term, id);
    this.starts = withCapacity(this.starts, id + 1);
    this.counts = withCapacity(this.counts, id + 1);
    this.capacities = withCapacity(this.capacities, id + 1);
    return id;
  }
}
