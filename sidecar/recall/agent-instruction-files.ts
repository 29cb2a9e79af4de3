/** Finds the notes that an agent's own instruction files already state, so that recall need not repeat them. */

import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ADAPTERS } from '../adapters';
import { handleOf } from '../notes/note-text';
import { claimsOf, restates, type TermClaims } from '../notes/same-subject';
import { canonical } from '../projects/places';
import { AGENTS, type Agent, type Source } from '../protocol/kinds';
import type { Note } from '../protocol/notes';
import { decodeText } from '../text/decode';
import { ruleLine, rulesIn } from '../text/rule-section';

/** The files that a client gives its model. `plain` is a harness that calls `inject`. */
function filesReadBy(reader: Source): readonly string[] {
  if (reader === 'waymark' || reader === 'gateway') return [];
  if (reader === 'plain') return [...filesReadBy('claude-code'), 'AGENTS.md'];
  return ADAPTERS[reader].instructionFiles;
}

/** The line with which Claude Code and Gemini CLI take in the file that other agents read. */
const IMPORTS_AGENTS_FILE = /^@(?:\.\/)?AGENTS\.md\s*$/m;
const MAX_FILE_BYTES = 512 * 1024;
const MAX_CACHED_FILES = 100;
const SENTENCE_END = /(?<=[.!?])\s+|\n(?=\s*(?:\n|[-*+#]|\d+\.))/;

interface InstructionFile {
  passages: TermClaims[];
  /** The lines of its marked section, by their notes' handles. */
  rules?: Map<string, string>;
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
    const file = { stamp, passages, rules: rulesIn(text), importsAgentsFile: IMPORTS_AGENTS_FILE.test(text) };
    cache.set(path, file);
    return file;
  } catch {
    return { passages: [] };
  }
}

function filesIn(folder: string, reader: Source): (InstructionFile & { name: string })[] {
  const read = (name: string) => ({ name, ...readInstructionFile(join(folder, name)) });
  const files = filesReadBy(reader).map(read);
  const imports = files.some(({ name, importsAgentsFile }) => importsAgentsFile && !name.includes('/'));
  return imports ? [...files, read('AGENTS.md')] : files;
}

export const writtenRules = (path: string) => readInstructionFile(path).rules ?? new Map<string, string>();

/** The agents that read a file, by its own name, through an import or through a link. */
export function agentsReading(folder: string, file: string): Agent[] {
  const pathOf = (name: string) => canonical(join(folder, name));
  return AGENTS.filter((agent) => filesIn(folder, agent).some(({ name }) => pathOf(name) === pathOf(file)));
}

/** Reads a client's instruction files in `folders`. The returned function names the first that states all of a note. */
export function instructionFileMatcher(
  folders: readonly string[],
  reader: Source,
): (note: Pick<Note, 'name' | 'body' | 'applies'>) => string | undefined {
  const files = folders.flatMap((folder) => filesIn(folder, reader)).filter(({ passages }) => passages.length > 0);
  return (note) => {
    if (files.length === 0) return undefined;
    // A rule that was written to a file is compared exactly, so that no change to it goes untold.
    const handle = handleOf(note.name);
    const written = files.filter(({ rules }) => rules?.has(handle));
    if (written.length > 0) return written.find(({ rules }) => rules?.get(handle) === ruleLine(note))?.name;
    const sentences = note.body
      .split(SENTENCE_END)
      .map(claimsOf)
      .filter(({ size }) => size > 0);
    const statesAll = (passages: TermClaims[]) =>
      sentences.every((sentence) => passages.some((passage) => restates(passage, sentence)));
    return sentences.length > 0 ? files.find(({ passages }) => statesAll(passages))?.name : undefined;
  };
}
