import type { Steps } from '../../system/time-slices';
import { compareText } from '../../text/compare';
import { topK } from '../top-k';
import {
  ITEMS_PER_STEP,
  withCapacity,
  Postings,
  WEIGHT_BITS,
  type Uint32Buffer,
  type PostingsSnapshot,
} from './postings';

const K1 = 0.8;
const B = 0.7;
const WEIGHT_MASK = 2 ** WEIGHT_BITS - 1;
const WEIGHT_STEPS = 4;
/** A term in this many documents is slow to count. */
const COMMON_DOCUMENTS = 500;

export interface IndexedDocument {
  id: string;
  version: string;
  /** The conversation that it came from, or an empty string. */
  conversation: string;
  weights: ReadonlyMap<string, number>;
  /** Looked up like terms, but each adds a flat amount to the score. */
  tags: readonly string[];
}

/** The weight of each term and tag of a query. */
export interface WeightedQuery {
  terms: ReadonlyMap<string, number>;
  tags?: ReadonlyMap<string, number>;
}

/** One query's scores. Valid until the index changes. */
export interface Scores {
  of(id: string): number;
  /** Ids, best first. A tie goes to the higher id, which is the later note. */
  best(limit: number): string[];
}

export interface LexicalSnapshot extends PostingsSnapshot {
  ids: string[];
  versions: string[];
  conversations: string[];
  lengths: Uint32Buffer;
}

/** BM25 over documents of weighted terms. Scores depend on its contents, never on the order of its updates. */
export class LexicalIndex {
  private readonly postings = new Postings();
  private readonly numbers = new Map<string, number>();
  private ids: string[] = [];
  private versions: string[] = [];
  private conversations: string[] = [];
  /** Zero for a removed document, whose postings stay until the index is rebuilt from a snapshot. */
  private lengths: Uint32Buffer = new Uint32Array(0);
  private totalLength = 0;
  /** The frequencies of common terms, since the last change. */
  private readonly frequencies = new Map<string, number>();

  static *from(snapshot: LexicalSnapshot): Steps<LexicalIndex> {
    const index = new LexicalIndex();
    yield* index.postings.load(snapshot);
    const { ids, versions, conversations, lengths } = snapshot;
    Object.assign(index, { ids, versions, conversations, lengths });
    for (let number = 0; number < ids.length; number++) {
      index.numbers.set(ids[number] ?? '', number);
      index.totalLength += lengths[number] ?? 0;
      if (number % ITEMS_PER_STEP === 0) yield;
    }
    return index;
  }

  get size(): number {
    return this.numbers.size;
  }

  get removed(): number {
    return this.ids.length - this.numbers.size;
  }

  /** How many times a document has been put. It marks a moment for `putSince`. */
  get puts(): number {
    return this.ids.length;
  }

  /** The ids of the documents that were added or replaced after that many puts. */
  putSince(puts: number): string[] {
    return this.ids.slice(puts);
  }

  versionOf(id: string): string | undefined {
    return this.versions[this.numbers.get(id) ?? -1];
  }

  conversationOf(id: string): string {
    return this.conversations[this.numbers.get(id) ?? -1] ?? '';
  }

  put({ id, version, conversation, weights, tags }: IndexedDocument): void {
    this.remove(id);
    this.forgetFrequencies();
    const number = this.ids.length;
    let length = 1;
    weights.forEach((weight, term) => {
      const steps = Math.min(WEIGHT_MASK, Math.max(1, Math.round(weight * WEIGHT_STEPS)));
      this.postings.append(term, (number << WEIGHT_BITS) | steps);
      length += steps;
    });
    for (const tag of new Set(tags)) this.postings.append(tag, number << WEIGHT_BITS);
    this.numbers.set(id, number);
    this.ids.push(id);
    this.versions.push(version);
    this.conversations.push(conversation);
    this.lengths = withCapacity(this.lengths, number + 1);
    this.lengths[number] = length;
    this.totalLength += length;
  }

  remove(id: string): void {
    const number = this.numbers.get(id);
    if (number === undefined) return;
    this.totalLength -= this.lengths[number] ?? 0;
    this.lengths[number] = 0;
    this.numbers.delete(id);
    this.forgetFrequencies();
  }

  private forgetFrequencies(): void {
    if (this.frequencies.size > 0) this.frequencies.clear();
  }

  /** How many documents contain a term or a tag. */
  frequency(term: string): number {
    const list = this.postings.of(term);
    if (this.removed === 0) return list.length;
    const { lengths, frequencies } = this;
    let count = frequencies.get(term) ?? 0;
    if (count > 0) return count;
    for (let at = 0; at < list.length; at++) if (lengths[(list[at] ?? 0) >>> WEIGHT_BITS] !== 0) count++;
    if (count >= COMMON_DOCUMENTS) frequencies.set(term, count);
    return count;
  }

  score({ terms, tags = new Map() }: WeightedQuery): Scores {
    const { lengths, ids, numbers } = this;
    const scores = new Float32Array(ids.length);
    const perLength = (WEIGHT_STEPS * K1 * B * this.size) / this.totalLength;
    for (const [term, weight] of terms) addTerm(scores, this.postings.of(term), lengths, weight, perLength);
    for (const [tag, weight] of tags) {
      for (const posting of this.postings.of(tag)) {
        scores[posting >>> WEIGHT_BITS] = (scores[posting >>> WEIGHT_BITS] ?? 0) + weight;
      }
    }
    if (this.removed > 0) for (let at = 0; at < scores.length; at++) if (lengths[at] === 0) scores[at] = 0;
    return {
      of: (id) => scores[numbers.get(id) ?? -1] ?? 0,
      best: (limit) =>
        topK(scores, limit, (a, b) => compareText(ids[b] ?? '', ids[a] ?? '')).map((number) => ids[number] ?? ''),
    };
  }

  /** A compact copy as of its first step, without what was removed. The index may change between steps. */
  *snapshot(): Steps<LexicalSnapshot> {
    const kept = (_: unknown, number: number) => (this.lengths[number] ?? 0) > 0;
    let next = 0;
    const renumbered = new Int32Array(this.ids.length).map((_, number) => (kept(_, number) ? next++ : -1));
    return {
      ids: this.ids.filter(kept),
      versions: this.versions.filter(kept),
      conversations: this.conversations.filter(kept),
      lengths: this.lengths.filter(kept),
      ...(yield* this.postings.snapshot(renumbered)),
    };
  }
}

/** The hot loop. It is a function of its own so that V8 optimises it early and once. */
function addTerm(scores: Float32Array, list: Uint32Array, lengths: Uint32Array, weight: number, perLength: number) {
  const most = weight * (K1 + 1);
  const damping = WEIGHT_STEPS * K1 * (1 - B);
  for (let at = 0; at < list.length; at++) {
    const posting = list[at] ?? 0;
    const number = posting >>> WEIGHT_BITS;
    const steps = posting & WEIGHT_MASK;
    scores[number] = (scores[number] ?? 0) + (most * steps) / (steps + damping + perLength * (lengths[number] ?? 0));
  }
}
