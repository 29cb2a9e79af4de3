const FIRST_CAPACITY = 2;

type Numbers = Uint32Array<ArrayBuffer>;

function grown(array: Numbers, needed: number): Numbers {
  if (needed <= array.length) return array;
  const larger = new Uint32Array(Math.max(needed, Math.ceil(array.length * 1.5)));
  larger.set(array);
  return larger;
}

/**
 * A list of numbers for each term, all in one typed array. A list that fills moves to the end with twice the room, so
 * appending is cheap and reading is one scan of adjacent memory.
 */
export class Postings {
  private readonly termIds = new Map<string, number>();
  private starts = new Uint32Array(1024);
  private lengths = new Uint32Array(1024);
  private pool = new Uint32Array(4096);
  private used = 0;

  append(term: string, posting: number): void {
    let id = this.termIds.get(term);
    if (id === undefined) {
      id = this.termIds.size;
      this.termIds.set(term, id);
      this.starts = grown(this.starts, id + 1);
      this.lengths = grown(this.lengths, id + 1);
    }
    let start = this.starts[id] ?? 0;
    const length = this.lengths[id] ?? 0;
    const full = length === 0 || (length >= FIRST_CAPACITY && (length & (length - 1)) === 0);
    if (full) {
      const capacity = Math.max(FIRST_CAPACITY, length * 2);
      this.pool = grown(this.pool, this.used + capacity);
      this.pool.copyWithin(this.used, start, start + length);
      start = this.starts[id] = this.used;
      this.used += capacity;
    }
    this.pool[start + length] = posting;
    this.lengths[id] = length + 1;
  }

  /** A view that holds until the next append. */
  of(term: string): Uint32Array | undefined {
    const id = this.termIds.get(term);
    if (id === undefined) return undefined;
    const start = this.starts[id] ?? 0;
    return this.pool.subarray(start, start + (this.lengths[id] ?? 0));
  }
}
