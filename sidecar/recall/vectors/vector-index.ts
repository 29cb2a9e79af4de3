import { compareText } from '../../text/compare';
import { bestOf } from '../best';

/** Up to this many vectors are all compared in full. */
const EXACT_UP_TO = 2000;
/** In a larger index, this many times the limit are picked by their signs alone, and then compared in full. */
const SHORTLIST_FACTOR = 6;

/** Quantised vectors by note, side by side in memory, with one bit for each dimension's sign beside them. */
export class VectorIndex {
  private readonly slots = new Map<string, number>();
  private readonly ids: string[] = [];
  /** One over each vector's length. */
  private readonly scales: number[] = [];
  private values = new Int8Array(0);
  private signs = new Uint32Array(0);
  private readonly signWords: number;

  constructor(private readonly dimensions: number) {
    this.signWords = Math.ceil(dimensions / 32);
  }

  get size(): number {
    return this.ids.length;
  }

  put(id: string, vector: Int8Array): void {
    const slot = this.slots.get(id) ?? this.add(id);
    const signs = this.signs.subarray(slot * this.signWords, (slot + 1) * this.signWords).fill(0);
    let squares = 0;
    for (let at = 0; at < vector.length; at++) {
      const value = vector[at] ?? 0;
      squares += value * value;
      signs[at >>> 5] = (signs[at >>> 5] ?? 0) | ((value >>> 31) << (at & 31));
    }
    this.values.set(vector, slot * this.dimensions);
    this.scales[slot] = 1 / (Math.sqrt(squares) || 1);
  }

  /** The last vector moves into the gap. */
  remove(id: string): void {
    const slot = this.slots.get(id);
    if (slot === undefined) return;
    const last = this.size - 1;
    const moved = this.ids[last] ?? '';
    this.ids[slot] = moved;
    this.slots.set(moved, slot);
    this.put(moved, this.at(last));
    this.slots.delete(id);
    this.ids.length = this.scales.length = last;
  }

  /** A note's vector at unit length. */
  get(id: string): Float32Array | undefined {
    const slot = this.slots.get(id);
    if (slot === undefined) return undefined;
    const [vector, scale] = [new Float32Array(this.at(slot)), this.scales[slot] ?? 0];
    for (let at = 0; at < vector.length; at++) vector[at] = (vector[at] ?? 0) * scale;
    return vector;
  }

  /** The ids nearest to a unit vector, nearest first. A tie goes to the higher id. */
  nearest(query: Float32Array, limit: number): string[] {
    const byId = (a: number, b: number) => compareText(this.ids[b] ?? '', this.ids[a] ?? '');
    const shortlist =
      this.size <= Math.max(EXACT_UP_TO, limit * SHORTLIST_FACTOR)
        ? this.ids.keys()
        : bestOf(this.estimates(query), limit * SHORTLIST_FACTOR, byId);
    const scores = new Float32Array(this.size);
    // Two is added, since only scores above zero count.
    for (const slot of shortlist) scores[slot] = 2 + product(query, this.at(slot)) * (this.scales[slot] ?? 0);
    return bestOf(scores, limit, byId).map((slot) => this.ids[slot] ?? '');
  }

  /** The query's product with each vector's signs, eight dimensions at a time from a table, raised above zero. */
  private estimates(query: Float32Array): Float32Array {
    const { signs, signWords } = this;
    const table = new Float32Array(signWords * 4 * 256);
    for (let byte = 0; byte < signWords * 4; byte++) {
      for (let bits = 1; bits < 256; bits++) {
        const top = 31 - Math.clz32(bits);
        table[byte * 256 + bits] = (table[byte * 256 + (bits ^ (1 << top))] ?? 0) - (query[byte * 8 + top] ?? 0);
      }
    }
    const estimates = new Float32Array(this.size);
    const lift = Math.sqrt(this.dimensions) + 1;
    for (let slot = 0, at = 0; slot < estimates.length; slot++) {
      let sum = lift;
      for (let row = 0; row < table.length; row += 1024) {
        const word = signs[at++] ?? 0;
        sum +=
          (table[row + (word & 255)] ?? 0) +
          (table[row + 256 + ((word >>> 8) & 255)] ?? 0) +
          ((table[row + 512 + ((word >>> 16) & 255)] ?? 0) + (table[row + 768 + (word >>> 24)] ?? 0));
      }
      estimates[slot] = sum;
    }
    return estimates;
  }

  private at(slot: number): Int8Array {
    return this.values.subarray(slot * this.dimensions, (slot + 1) * this.dimensions);
  }

  private add(id: string): number {
    const slot = this.ids.push(id) - 1;
    this.slots.set(id, slot);
    if (this.size * this.dimensions > this.values.length) {
      const { values, signs } = this;
      const room = Math.ceil(this.size * 1.5) + 16;
      (this.values = new Int8Array(room * this.dimensions)).set(values);
      (this.signs = new Uint32Array(room * this.signWords)).set(signs);
    }
    return slot;
  }
}

function product(query: Float32Array, vector: Int8Array): number {
  let sum = 0;
  for (let at = 0; at < vector.length; at++) sum += (query[at] ?? 0) * (vector[at] ?? 0);
  return sum;
}
