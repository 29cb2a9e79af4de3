import { compareText } from '../../text/compare';
import { topK } from '../top-k';
import { shortlist } from './sign-shortlist';

/**
 * The sign-bit shortlist holds at least this many vectors, and this many times the limit. Only those get a full cosine.
 */
const SHORTLIST = 600;
const SHORTLIST_FACTOR = 6;

/** Nearest-neighbour search over notes' quantised vectors, packed in one array with their sign bits in another. */
export class VectorIndex {
  private readonly slots = new Map<string, number>();
  private readonly ids: string[] = [];
  /** One over each vector's length. */
  private readonly scales: number[] = [];
  private values = new Int8Array(0);
  private signs = new Int32Array(0);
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
    const wanted = Math.max(SHORTLIST, limit * SHORTLIST_FACTOR);
    const slots = this.size <= wanted ? [...this.ids.keys()] : shortlist(query, this.signs, this.size, wanted);
    const idAt = (at: number) => this.ids[slots[at] ?? 0] ?? '';
    const scores = new Float32Array(slots.length);
    slots.forEach((slot, at) => {
      // Two is added, since only scores above zero count.
      scores[at] = 2 + product(query, this.values, slot * this.dimensions) * (this.scales[slot] ?? 0);
    });
    return topK(scores, limit, (a, b) => compareText(idAt(b), idAt(a))).map(idAt);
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
      (this.signs = new Int32Array(room * this.signWords)).set(signs);
    }
    return slot;
  }
}

/** The query's product with the vector that starts at `start`. Two sums let the processor work on both at once. */
function product(query: Float32Array, values: Int8Array, start: number): number {
  let even = 0;
  let odd = 0;
  let at = 0;
  for (; at + 1 < query.length; at += 2) {
    even += (query[at] ?? 0) * (values[start + at] ?? 0);
    odd += (query[at + 1] ?? 0) * (values[start + at + 1] ?? 0);
  }
  return even + odd + (at < query.length ? (query[at] ?? 0) * (values[start + at] ?? 0) : 0);
}
