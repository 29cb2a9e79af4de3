/** Finds the notes that an agent's own instruction files already state, so that recall need not repeat them. */

import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { claimsOf, restates, type TermClaims } from '../notes/same-subject';
import { decodeText } from '../text/decode';

const FILE_NAMES = ['CLAUDE.md', 'AGENTS.md', 'CLAUDE.local.md', '.claude/CLAUDE.md'];
const MAX_FILE_BYTES = 512 * 1024;
const MAX_CACHED_FILES = 100;
const SENTENCE_END = /(?<=[.!?])\s+|\n(?=\s*(?:\n|[-*+#]|\d+\.))/;

const cache = new Map<string, { stamp: string; passages: TermClaims[] }>();

/**
 * The claims of each sentence, and of each pair of adjacent sentences, since a note may join two. A file that cannot be
 * read or decoded has none, so no note is left out because of it.
 */
function readPassages(path: string): TermClaims[] {
  try {
    const stat = statSync(path, { throwIfNoEntry: false });
    if (!stat?.isFile() || stat.size > MAX_FILE_BYTES) return [];
    const stamp = `${stat.size} ${stat.ctimeMs}`;
    const cached = cache.get(path);
    if (cached?.stamp === stamp) return cached.passages;
    const sentences = decodeText(readFileSync(path), path)
      .replace(/\r\n?/g, '\n')
      .split(SENTENCE_END)
      .map((sentence) => sentence.replace(/\s+/g, ' '));
    const passages = sentences.flatMap((sentence, index) => [
      claimsOf(sentence),
      claimsOf(`${sentence}\n${sentences[index + 1] ?? ''}`),
    ]);
    if (cache.size >= MAX_CACHED_FILES) cache.clear();
    cache.set(path, { stamp, passages });
    return passages;
  } catch {
    return [];
  }
}

/** Reads the instruction files in `folders`. The returned function names the first that states all of a text. */
export function instructionFileMatcher(folders: readonly string[]): (text: string) => string | undefined {
  const files = folders
    .flatMap((folder) => FILE_NAMES.map((name) => ({ name, passages: readPassages(join(folder, name)) })))
    .filter(({ passages }) => passages.length > 0);
  return (text) => {
    if (files.length === 0) return undefined;
    const sentences = text
      .split(SENTENCE_END)
      .map(claimsOf)
      .filter(({ size }) => size > 0);
    const statesAll = (passages: TermClaims[]) =>
      sentences.every((sentence) => passages.some((passage) => restates(passage, sentence)));
    return sentences.length > 0 ? files.find(({ passages }) => statesAll(passages))?.name : undefined;
  };
}
