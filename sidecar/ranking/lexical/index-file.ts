import { createHash } from 'node:crypto';
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BUILD } from '../../protocol/build';
import { layoutOf } from '../../store/layout';
import { OWNER_ONLY_FILE } from '../../system/files';
import type { LexicalSnapshot } from './lexical-index';

const DIGEST_BYTES = 20;
const SECTIONS = 7;
const HEADER_BYTES = DIGEST_BYTES + SECTIONS * 4;
/** Stored text never contains this character. */
const SEPARATOR = '\0';

/**
 * A cache of a store's lexical index on disk, so that a cold start need not read every note. A file that is missing,
 * damaged, or from another build or `stamp` is ignored, and so is a failure to write one.
 */
export class IndexFile {
  private readonly path: string;
  private readonly draft: string;

  constructor(storeFile: string, name: string) {
    this.path = join(layoutOf(storeFile).folder, name);
    this.draft = `${this.path}.tmp`;
  }

  read(stamp: string): LexicalSnapshot | undefined {
    let file: Buffer<ArrayBuffer>;
    try {
      file = readFileSync(this.path);
    } catch {
      return undefined;
    }
    if (!digestOf(stamp, file).equals(file.subarray(0, DIGEST_BYTES))) {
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
    const texts = () => next().toString().split(SEPARATOR).slice(0, -1);
    const [pool, counts, lengths] = [numbers(), numbers(), numbers()];
    return { pool, counts, lengths, terms: texts(), ids: texts(), versions: texts(), conversations: texts() };
  }

  write(stamp: string, { pool, counts, lengths, terms, ids, versions, conversations }: LexicalSnapshot): void {
    const sections = [
      ...[pool, counts, lengths].map((numbers) => Buffer.from(numbers.buffer, numbers.byteOffset, numbers.byteLength)),
      ...[terms, ids, versions, conversations].map((texts) => Buffer.from([...texts, ''].join(SEPARATOR))),
    ];
    const file = Buffer.concat([Buffer.alloc(HEADER_BYTES), ...sections]);
    sections.forEach((section, at) => file.writeUInt32LE(section.length, DIGEST_BYTES + 4 * at));
    digestOf(stamp, file).copy(file);
    try {
      writeFileSync(this.draft, file, { mode: OWNER_ONLY_FILE });
      renameSync(this.draft, this.path);
    } catch {
      // The next start builds the index from the notes.
    }
  }

  erase(): void {
    for (const path of [this.path, this.draft]) rmSync(path, { force: true });
  }
}

function digestOf(stamp: string, file: Buffer): Buffer {
  return createHash('sha1')
    .update(JSON.stringify([BUILD, stamp]))
    .update(file.subarray(DIGEST_BYTES))
    .digest();
}
