import { Postings } from './postings';

const K1 = 1.2;
const B = 0.6;
/** A posting is a document's number and, in the low byte, the term's weight in quarters. */
const WEIGHT_BITS = 8;
const WEIGHT_MASK = 0xff;
const WEIGHT_STEPS = 4;

export interface Match {
  id: string;
  score: number;
}

/** BM25 over documents given as weighted terms. */
export class LexicalIndex {
  private readonly postings = new Postings();
  private readonly numbers = new Map<string, number>();
  private readonly ids: string[] = [];
  /** Zero for a document that was removed. Its postings stay until the index is built again. */
  private readonly lengths: number[] = [];
  private totalLength = 0;

  get size(): number {
    return this.numbers.size;
  }

  get removed(): number {
    return this.ids.length - this.numbers.size;
  }

  put(id: string, weights: ReadonlyMap<string, number>): void {
    this.remove(id);
    const number = this.ids.length;
    let length = 1;
    for (const [term, weight] of weights) {
      const steps = Math.min(WEIGHT_MASK, Math.max(1, Math.round(weight * WEIGHT_STEPS)));
      this.postings.append(term, number * 2 ** WEIGHT_BITS + steps);
      length += steps;
    }
    this.numbers.set(id, number);
    this.ids.push(id);
    this.lengths.push(length);
    this.totalLength += length;
  }

  remove(id: string): void {
    const number = this.numbers.get(id);
    if (number === undefined) return;
    this.totalLength -= this.lengths[number] ?? 0;
    this.lengths[number] = 0;
    this.numbers.delete(id);
  }

  /** How many documents hold a term. */
  frequency(term: string): number {
    const list = this.postings.of(term);
    if (!list || this.removed === 0) return list?.length ?? 0;
    return list.reduce((count, posting) => count + Number(this.lengths[posting >>> WEIGHT_BITS] !== 0), 0);
  }

  /** The best documents for terms with the given weights, which are their rarities. A tie goes to the lower id. */
  search(query: ReadonlyMap<string, number>, limit: number): Match[] {
    const { lengths, ids } = this;
    const scores = new Float64Array(ids.length);
    const perLength = (K1 * B * this.size) / this.totalLength;
    for (const [term, rarity] of query) {
      const list = this.postings.of(term) ?? [];
      for (let at = 0; at < list.length; at++) {
        const posting = list[at] ?? 0;
        const number = posting >>> WEIGHT_BITS;
        const weight = (posting & WEIGHT_MASK) / WEIGHT_STEPS;
        const damping = K1 * (1 - B) + perLength * (lengths[number] ?? 0);
        scores[number] = (scores[number] ?? 0) + (rarity * weight * (K1 + 1)) / (weight + damping);
      }
    }

    let best: Match[] = [];
    let floor = Number.MIN_VALUE;
    const trim = () => best.sort((a, b) => b.score - a.score || (a.id < b.id ? -1 : 1)).slice(0, limit);
    scores.forEach((score, number) => {
      if (score < floor || lengths[number] === 0) return;
      if (best.push({ id: ids[number] ?? '', score }) < limit * 4) return;
      best = trim();
      floor = best.at(-1)?.score ?? floor;
    });
    return trim();
  }
}
