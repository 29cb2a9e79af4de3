/** Finds the notes that an agent's own instruction files already state, so that recall need not repeat them. */

import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { claimsOf, restates, type TermClaims } from '../notes/same-subject';
import type { Source } from '../protocol/kinds';
import { decodeText } from '../text/decode';

const CLAUDE_FILES = ['CLAUDE.md', 'CLAUDE.local.md', '.claude/CLAUDE.md'];
/** The files that each client gives its model. `plain` is a harness that calls `inject`. */
const FILES_READ_BY: Record<Source, string[]> = {
  'claude-code': CLAUDE_FILES,
  codex: ['AGENTS.md'],
  copilot: ['AGENTS.md', '.github/copilot-instructions.md'],
  gemini: ['GEMINI.md'],
  plain: [...CLAUDE_FILES, 'AGENTS.md'],
  waymark: [],
  gateway: [],
};
/** The line with which Claude Code and Gemini CLI take in the file that other agents read. */
const IMPORTS_AGENTS_FILE = /^@(?:\.\/)?AGENTS\.md\s*$/m;
const MAX_FILE_BYTES = 512 * 1024;
const MAX_CACHED_FILES = 100;
const SENTENCE_END = /(?<=[.!?])\s+|\n(?=\s*(?:\n|[-*+#]|\d+\.))/;

interface InstructionFile {
  passages: TermClaims[];
  importsAgentsFile?: boolean;
}

const cache = new Map<string, InstructionFile & { stamp: string }>();

/**
 * The claims of each sentence, and of each pair of adjacent sentences, since a note may join two. A file that cannot be
 * read or decoded has none, so no note is left out because of it.
 */
function readInstructionFile(path: string): InstructionFile {
  try {
    const stat = statSync(path, { throwIfNoEntry: false });
    if (!stat?.isFile() || stat.size > MAX_FILE_BYTES) return { passages: [] };
    const stamp = `${stat.size} ${stat.ctimeMs}`;
    const cached = cache.get(path);
    if (cached?.stamp === stamp) return cached;
    const text = decodeText(readFileSync(path), path).replace(/\r\n?/g, '\n');
    const sentences = text.split(SENTENCE_END).map((sentence) => sentence.replace(/\s+/g, ' '));
    const passages = sentences.flatMap((sentence, index) => [
      claimsOf(sentence),
      claimsOf(`${sentence}\n${sentences[index + 1] ?? ''}`),
    ]);
    if (cache.size >= MAX_CACHED_FILES) cache.clear();
    const file = { stamp, passages, importsAgentsFile: IMPORTS_AGENTS_FILE.test(text) };
    cache.set(path, file);
    return file;
  } catch {
    return { passages: [] };
  }
}

function filesIn(folder: string, reader: Source): (InstructionFile & { name: string })[] {
  const read = (name: string) => ({ name, ...readInstructionFile(join(folder, name)) });
  const files = FILES_READ_BY[reader].map(read);
  const imports = files.some(({ name, importsAgentsFile }) => importsAgentsFile && !name.includes('/'));
  return imports ? [...files, read('AGENTS.md')] : files;
}

/** Reads a client's instruction files in `folders`. The returned function names the first that states all of a text. */
export function instructionFileMatcher(
  folders: readonly string[],
  reader: Source,
): (text: string) => string | undefined {
  const files = folders.flatMap((folder) => filesIn(folder, reader)).filter(({ passages }) => passages.length > 0);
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
