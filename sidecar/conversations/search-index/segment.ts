import { createHash } from 'node:crypto';
import { compareText } from '../../text/compare';
import { plainSpelling, type WordUse } from './indexed-words';

/** Files of another format fail their digest, and are made anew. */
const FORMAT = 'conversation index 1';
const DIGEST_BYTES = 20;
/** The digest, then the number of words, the number of postings and the bytes of the vocabulary. */
const HEADER_BYTES = DIGEST_BYTES + 12;

/** A posting has 16 bits: the entry's number in the high byte, then the `foreign` flag and the count. */
export const MAX_ENTRIES = 256;
export const ENTRY_SHIFT = 8;
export const FOREIGN_BIT = 0x80;
export const COUNT_MASK = 0x7f;
/** Bounds the time for which building or rewriting a segment holds the sidecar. */
const MAX_POSTINGS = 100_000;

/** One indexed conversation. */
export interface Entry {
  key: string;
  /** Changes when its text or its title does. */
  stamp: string;
  lastAt: string;
  /** The sum of its words' counts. */
  length: number;
}

/**
 * An immutable inverted index of a few conversations. It is searched as the bytes of its file, with no object for each
 * word. The vocabulary is sorted lines, each a plain spelling, then a tab and the word as written if that differs.
 */
export class Segment {
  readonly entries: readonly Entry[];
  /** The edition of the censor that its words passed. */
  readonly edition: string;
  readonly name: string;
  private readonly lineStarts: Uint32Array;
  private readonly postingStarts: Uint32Array;
  private readonly postings: Uint16Array;
  private readonly vocabulary: Buffer;

  constructor(readonly bytes: Buffer) {
    const [words = 0, postings = 0, vocabularyBytes = 0] = [0, 4, 8].map((at) => bytes.readUInt32LE(DIGEST_BYTES + at));
    let end = HEADER_BYTES;
    const take = (length: number) => bytes.byteOffset + (end += length) - length;
    this.lineStarts = new Uint32Array(bytes.buffer, take(4 * (words + 1)), words + 1);
    this.postingStarts = new Uint32Array(bytes.buffer, take(4 * (words + 1)), words + 1);
    this.postings = new Uint16Array(bytes.buffer, take(2 * postings), postings);
    this.vocabulary = bytes.subarray(end, (end += vocabularyBytes));
    [this.edition, this.entries] = JSON.parse(bytes.toString('utf8', end)) as [string, Entry[]];
    this.name = bytes.toString('hex', 0, DIGEST_BYTES);
  }

  /** Undefined if the bytes are damaged, or of another format. */
  static read(bytes: Buffer): Segment | undefined {
    return digestOf(bytes).equals(bytes.subarray(0, DIGEST_BYTES)) ? new Segment(bytes) : undefined;
  }

  get size(): number {
    return this.lineStarts.length - 1;
  }

  /** How much of its capacity it uses. */
  get load(): number {
    return loadOf(this.entries.length, this.postings.length);
  }

  line(word: number): string {
    return this.vocabulary.toString('utf8', this.lineStarts[word], (this.lineStarts[word + 1] ?? 0) - 1);
  }

  postingsOf(word: number): Uint16Array {
    return this.postings.subarray(this.postingStarts[word], this.postingStarts[word + 1]);
  }

  /** The numbers of the words whose plain spelling starts with this. */
  *startingWith(prefix: string): Iterable<number> {
    const end = firstWhere(this.size, (word) => this.line(word).slice(0, prefix.length) > prefix);
    for (let word = firstWhere(end, (one) => this.line(one) >= prefix); word < end; word++) yield word;
  }

  /** The numbers of the words that contain this. */
  *containing(part: string): Iterable<number> {
    const needle = Buffer.from(part);
    for (let at = this.vocabulary.indexOf(needle); at >= 0 && at < this.vocabulary.length;) {
      const next = firstWhere(this.size, (word) => (this.lineStarts[word] ?? 0) > at);
      yield next - 1;
      at = this.vocabulary.indexOf(needle, this.lineStarts[next]);
    }
  }
}

/** Collects conversations, new or from other segments, for one segment. */
export class SegmentBuilder {
  private readonly entries: Entry[] = [];
  private readonly lists = new Map<string, number[]>();
  private postings = 0;

  get load(): number {
    return loadOf(this.entries.length, this.postings);
  }

  add(entry: Omit<Entry, 'length'>, uses: ReadonlyMap<string, WordUse>): void {
    const number = this.entries.length << ENTRY_SHIFT;
    let length = 1;
    for (const [word, { count, foreign }] of uses) {
      const plain = plainSpelling(word);
      this.append(
        plain === word ? word : `${plain}\t${word}`,
        number | (foreign ? FOREIGN_BIT : 0) | Math.min(count, COUNT_MASK),
      );
      length += count;
    }
    this.entries.push({ ...entry, length });
  }

  addFrom(segment: Segment, isKept: (entry: Entry) => boolean): void {
    const numbers = segment.entries.map((entry) => (isKept(entry) ? this.entries.push(entry) - 1 : -1));
    for (let word = 0; word < segment.size; word++) {
      const line = segment.line(word);
      for (const posting of segment.postingsOf(word)) {
        const number = numbers[posting >> ENTRY_SHIFT] ?? -1;
        if (number >= 0) this.append(line, (number << ENTRY_SHIFT) | (posting & (FOREIGN_BIT | COUNT_MASK)));
      }
    }
  }

  build(edition: string): Segment {
    const lines = [...this.lists.keys()].sort(compareText);
    const [lineStarts, postingStarts] = [new Uint32Array(lines.length + 1), new Uint32Array(lines.length + 1)];
    const postings = new Uint16Array(this.postings);
    lines.forEach((line, word) => {
      const list = this.lists.get(line) ?? [];
      postings.set(list, postingStarts[word]);
      postingStarts[word + 1] = (postingStarts[word] ?? 0) + list.length;
      lineStarts[word + 1] = (lineStarts[word] ?? 0) + Buffer.byteLength(line) + 1;
    });
    const vocabulary = Buffer.from([...lines, ''].join('\n'));
    const header = Buffer.alloc(HEADER_BYTES);
    [lines.length, postings.length, vocabulary.length].forEach((n, at) =>
      header.writeUInt32LE(n, DIGEST_BYTES + 4 * at),
    );
    const numbers = [lineStarts, postingStarts, postings].map(({ buffer }) => Buffer.from(buffer));
    const bytes = Buffer.concat([header, ...numbers, vocabulary, Buffer.from(JSON.stringify([edition, this.entries]))]);
    digestOf(bytes).copy(bytes);
    return new Segment(bytes);
  }

  private append(line: string, posting: number): void {
    const list = this.lists.get(line);
    if (list) list.push(posting);
    // A word keeps the whole text that it was cut from in memory, so the key is a copy.
    else this.lists.set(Buffer.from(line).toString(), [posting]);
    this.postings++;
  }
}

const loadOf = (entries: number, postings: number) => Math.max(entries / MAX_ENTRIES, postings / MAX_POSTINGS);

function digestOf(bytes: Buffer): Buffer {
  return createHash('sha1').update(FORMAT).update(bytes.subarray(DIGEST_BYTES)).digest();
}

/** Binary search: the first number below `end` that passes a test which all later ones pass too, or else `end`. */
function firstWhere(end: number, passes: (number: number) => boolean): number {
  let start = 0;
  while (start < end) {
    const middle = (start + end) >>> 1;
    if (passes(middle)) end = middle;
    else start = middle + 1;
  }
  return start;
}
