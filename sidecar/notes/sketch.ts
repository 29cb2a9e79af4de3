/**
 * A sketch recognises a text without holding it. Sketches are stored and synced, so `terms` and the hashes here must
 * keep giving the same results.
 */

import { createHash } from 'node:crypto';
import { terms } from '../text/words';
import { statementOf, type Claim, type Statement } from './statement';

const MINHASH_BYTES = 64;
/** A claim is stored in 16 bits: these two flags, and a hash of its term in the rest. */
const DENIED = 0x8000;
const VALUE = 0x4000;
const TERM_MASK = 0x3fff;
const MAX_CACHED_TERMS = 20_000;

export interface Sketch {
  /** A MinHash of the text's terms, cut to one byte for each hash. */
  minHash: Buffer;
  /** Its claims, by the hashes of their terms. Sketches that 0.1.0 stored have none. */
  statement: Statement;
}

/** The sketch of a text that is at hand. */
export interface TextSketch extends Sketch {
  /** For each of the text's values, the bytes of the MinHash that it supplied. */
  valueBytes: number[][];
  /** Each term's own byte for every hash. */
  termBytes: Uint8Array[];
}

function hashesOf(term: string): Uint32Array {
  const bytes = createHash('shake128', { outputLength: MINHASH_BYTES * 4 })
    .update(term)
    .digest();
  return Uint32Array.from({ length: MINHASH_BYTES }, (_, at) => bytes.readUInt32LE(at * 4));
}

const shortHashes = new Map<string, string>();

function shortHash(term: string): string {
  const known = shortHashes.get(term);
  if (known !== undefined) return known;
  const hash = String((hashesOf(term)[0] ?? 0) & TERM_MASK);
  if (shortHashes.size >= MAX_CACHED_TERMS) shortHashes.clear();
  shortHashes.set(term, hash);
  return hash;
}

/** The `statement` of a text's sketch, at a small part of the cost. */
export function hashedStatementOf(text: string): Statement {
  return new Map(Array.from(statementOf(text), ([term, claim]) => [shortHash(term), claim]));
}

export function sketchOf(text: string): TextSketch {
  const found = terms(text);
  const hashes = new Map([...new Set(found.length > 0 ? found : [text])].map((term) => [term, hashesOf(term)]));
  const lowest = new Uint32Array(MINHASH_BYTES).fill(0xffffffff);
  for (const own of hashes.values()) own.forEach((hash, at) => (lowest[at] = Math.min(lowest[at] ?? hash, hash)));
  const claims = [...statementOf(text)];
  return {
    minHash: Buffer.from(Uint8Array.from(lowest)),
    statement: new Map(claims.map(([term, claim]) => [shortHash(term), claim])),
    valueBytes: claims.flatMap(([term, { value }]) =>
      value ? [[...lowest.keys()].filter((at) => hashes.get(term)?.[at] === lowest[at])] : [],
    ),
    termBytes: Array.from(hashes.values(), (own) => Uint8Array.from(own)),
  };
}

/** The claims are sorted, so that their order says nothing of the text. */
export function encodeSketch({ minHash, statement }: Sketch): string {
  const claims = Array.from(
    statement,
    ([hash, { denied, value }]) => +hash | (denied ? DENIED : 0) | (value ? VALUE : 0),
  );
  const bytes = claims.sort((a, b) => a - b).flatMap((claim) => [claim >> 8, claim & 0xff]);
  return Buffer.concat([minHash, Buffer.from(bytes)]).toString('base64');
}

export function decodeSketch(stored: string): Sketch {
  const bytes = Buffer.from(stored, 'base64');
  const statement = new Map<string, Claim>();
  for (let at = MINHASH_BYTES; at + 1 < bytes.length; at += 2) {
    const claim = bytes.readUInt16BE(at);
    statement.set(String(claim & TERM_MASK), { denied: (claim & DENIED) > 0, value: (claim & VALUE) > 0 });
  }
  return { minHash: bytes.subarray(0, MINHASH_BYTES), statement };
}

/** Estimates the share of all their terms that two texts have in common. */
export function similarity(a: Sketch, b: Sketch): number {
  let same = 0;
  for (let at = 0; at < MINHASH_BYTES; at++) if (a.minHash[at] === b.minHash[at]) same++;
  return same / MINHASH_BYTES;
}

/** Estimates the share of a sketched text's terms that another text has, less what would match by chance. */
export function shareIn({ minHash }: Sketch, { termBytes }: TextSketch): number {
  const matched = minHash.filter((byte, at) => termBytes.some((own) => own[at] === byte)).length / MINHASH_BYTES;
  const chance = 1 - (255 / 256) ** termBytes.length;
  return (matched - chance) / (1 - chance);
}

/** True when a text has a value that the sketched one lacked: none of the bytes that the value supplied is there. */
export function hasNewValue({ minHash, valueBytes }: TextSketch, sketch: Sketch): boolean {
  return valueBytes.some((bytes) => bytes.length > 0 && bytes.every((at) => minHash[at] !== sketch.minHash[at]));
}
