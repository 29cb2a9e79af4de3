import { createHash } from 'node:crypto';
import { appendFileSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BUILD } from '../../protocol/build';
import { layoutOf } from '../../store/layout';
import { OWNER_ONLY_FILE } from '../../system/files';
import { piecesOf, type Steps } from '../../system/time-slices';
import type { LexicalSnapshot } from './lexical-index';
import { ITEMS_PER_STEP } from './postings';

/** Raise it when the sections or the postings change their meaning, so that no other build reads them. */
const LAYOUT = 1;
const DIGEST_BYTES = 20;
const SECTIONS = 8;
const HEADER_BYTES = DIGEST_BYTES + SECTIONS * 4;
/** Stored text never contains this character. */
const SEPARATOR = '\0';
const THIS_BUILD = JSON.stringify(BUILD);

export interface SavedIndex extends LexicalSnapshot {
  /** Another build may split words differently, so its index only serves until the notes are indexed again. */
  fromOtherBuild: boolean;
}

/**
 * A cache of a store's lexical index on disk, so that a cold start need not read every note. A file that is missing,
 * damaged, or of another `stamp` is ignored, and so is a failure to write one.
 */
export class IndexFile {
  private readonly path: string;
  private readonly draft: string;

  constructor(storeFile: string, name: string) {
    this.path = join(layoutOf(storeFile).folder, name);
    this.draft = `${this.path}.tmp`;
  }

  *read(stamp: string): Steps<SavedIndex | undefined> {
    let file: Buffer<ArrayBuffer>;
    try {
      file = readFileSync(this.path);
    } catch {
      return undefined;
    }
    if (!(yield* digestOf(stamp, [file.subarray(DIGEST_BYTES)])).equals(file.subarray(0, DIGEST_BYTES))) {
      this.erase();
      return undefined;
    }
    let section = 0;
    let end = HEADER_BYTES;
    const next = () => file.subarray(end, (end += file.readUInt32LE(DIGEST_BYTES + 4 * section++)));
    const numbers = () => {
      const { buffer, byteOffset, length } = next();
      return new Uint32Array(buffer, byteOffset, length / 4);
    };
    function* texts(): Steps<string[]> {
      yield;
      return next().toString().split(SEPARATOR).slice(0, -1);
    }
    return {
      pool: numbers(),
      counts: numbers(),
      lengths: numbers(),
      terms: yield* texts(),
      ids: yield* texts(),
      versions: yield* texts(),
      conversations: yield* texts(),
      fromOtherBuild: next().toString() !== THIS_BUILD,
    };
  }

  /** `isWanted` is asked just before the file is written, since a note may have been forgotten between two steps. */
  *write(stamp: string, snapshot: LexicalSnapshot, isWanted: () => boolean): Steps {
    const { pool, counts, lengths, terms, ids, versions, conversations } = snapshot;
    const sections: Buffer[] = [pool, counts, lengths].map((all) =>
      Buffer.from(all.buffer, all.byteOffset, all.byteLength),
    );
    for (const texts of [terms, ids, versions, conversations]) {
      const pieces: Buffer[] = [];
      for (let at = 0; at < texts.length; at += ITEMS_PER_STEP) {
        pieces.push(Buffer.from(texts.slice(at, at + ITEMS_PER_STEP).join(SEPARATOR) + SEPARATOR));
        yield;
      }
      sections.push(Buffer.concat(pieces));
    }
    sections.push(Buffer.from(THIS_BUILD));
    const sizes = Buffer.alloc(SECTIONS * 4);
    sections.forEach((section, at) => sizes.writeUInt32LE(section.length, 4 * at));
    const digest = yield* digestOf(stamp, [sizes, ...sections]);
    if (!isWanted()) return;
    try {
      writeFileSync(this.draft, digest, { mode: OWNER_ONLY_FILE });
      for (const part of [sizes, ...sections]) appendFileSync(this.draft, part);
      renameSync(this.draft, this.path);
    } catch {
      // The next start builds the index from the notes.
    }
  }

  erase(): void {
    for (const path of [this.path, this.draft]) rmSync(path, { force: true });
  }
}

function* digestOf(stamp: string, parts: Buffer[]): Steps<Buffer> {
  const hash = createHash('sha1').update(JSON.stringify([LAYOUT, stamp]));
  for (const piece of parts.flatMap((part) => [...piecesOf(part)])) {
    hash.update(piece);
    yield;
  }
  return hash.digest();
}
