import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { claimsOf, says, type Claims } from '../notes/likeness';
import { decodeInstruction } from '../protocol/instructions';

const NAMES = ['CLAUDE.md', 'AGENTS.md', 'CLAUDE.local.md', '.claude/CLAUDE.md'];
const LARGEST_BYTES = 512 * 1024;
const CACHED_FILES = 100;
const SENTENCE_END = /(?<=[.!?])\s+|\n(?=\s*(?:\n|[-*+#]|\d+\.))/;

const cache = new Map<string, { stamp: string; passages: Claims[] }>();

/** Each sentence, and each with the next, since a note may run two together. A file that cannot be read says nothing. */
function passagesIn(path: string): Claims[] {
  try {
    const stat = statSync(path, { throwIfNoEntry: false });
    if (!stat?.isFile() || stat.size > LARGEST_BYTES) return [];
    const stamp = `${stat.size} ${stat.ctimeMs}`;
    const known = cache.get(path);
    if (known?.stamp === stamp) return known.passages;
    const sentences = decodeInstruction(readFileSync(path))
      .replace(/\r\n?/g, '\n')
      .split(SENTENCE_END)
      .map((one) => one.replace(/\s+/g, ' '));
    const passages = sentences.flatMap((one, at) => [claimsOf(one), claimsOf(`${one}\n${sentences[at + 1] ?? ''}`)]);
    if (cache.size >= CACHED_FILES) cache.clear();
    cache.set(path, { stamp, passages });
    return passages;
  } catch {
    return [];
  }
}

/** Reads the agents' instruction files in some folders. Gives a way to ask which of them, if any, says some text. */
export function instructionsIn(folders: readonly string[]): (text: string) => string | undefined {
  const files = folders
    .flatMap((folder) => NAMES.map((name) => ({ name, passages: passagesIn(join(folder, name)) })))
    .filter(({ passages }) => passages.length > 0);
  return (text) => {
    if (files.length === 0) return undefined;
    const sentences = text
      .split(SENTENCE_END)
      .map(claimsOf)
      .filter(({ size }) => size > 0);
    const saysAll = (passages: Claims[]) => sentences.every((one) => passages.some((passage) => says(passage, one)));
    return sentences.length > 0 ? files.find(({ passages }) => saysAll(passages))?.name : undefined;
  };
}
