/** Reads the Markdown files of Claude Code's own memory feature, for import as notes. */
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, parse } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { failureOf, systemErrorCode } from '../../protocol/errors';
import type { NoteKind } from '../../protocol/kinds';
import { decodeText } from '../../text/decode';
import { parseFrontMatter } from '../../text/front-matter';
import { scrub } from '../../text/scrub';
import { asObject, nonEmptyString } from '../../transcripts/json';
import { stripInjected } from '../../transcripts/strip-injected';

export interface ClaudeMemoryNote {
  name: string;
  description?: string;
  body: string;
  kind: NoteKind;
  /** When the file was last changed, in ISO form. */
  date: string;
  path: string;
}

const INDEX_FILE = 'MEMORY.md';
const MAX_FILE_BYTES = 1024 * 1024;
const KINDS = new Map<string, NoteKind>([
  ['user', 'preference'],
  ['feedback', 'preference'],
]);

/** The notes in one of Claude Code's `projects/<slug>/memory` folders, scrubbed. A missing folder has none. */
export function readClaudeMemory(folder: string): { notes: ClaudeMemoryNote[]; warnings: string[] } {
  const notes: ClaudeMemoryNote[] = [];
  const warnings: string[] = [];
  let files: string[] = [];
  try {
    files = readdirSync(folder).filter((file) => /^[^.].*\.md$/i.test(file));
  } catch (error) {
    if (systemErrorCode(error) !== 'ENOENT') warnings.push(failureOf(error).message);
  }
  for (const file of files.sort()) {
    const path = join(folder, file);
    try {
      const stats = statSync(path);
      if (!stats.isFile()) continue;
      if (stats.size > MAX_FILE_BYTES) {
        warnings.push(`${path} is larger than 1 MB, and was skipped.`);
        continue;
      }
      const text = stripInjected(decodeText(readFileSync(path), path));
      for (const { name, description, body, kind } of file === INDEX_FILE
        ? parseIndex(text)
        : [parseTopicFile(text, file)]) {
        if (!body) continue;
        notes.push({
          name: unusedName(name, notes),
          ...(description && { description: scrub(description) }),
          body: scrub(body),
          kind,
          date: stats.mtime.toISOString(),
          path,
        });
      }
    } catch (error) {
      warnings.push(failureOf(error).message);
    }
  }
  return { notes, warnings };
}

type ParsedNote = Omit<ClaudeMemoryNote, 'date' | 'path'>;

function parseTopicFile(text: string, file: string): ParsedNote {
  const { fields, body } = parseFrontMatter(text);
  const field = (name: string) =>
    nonEmptyString(fields[name] ?? asObject(fields.metadata)[name])
      ?.replace(/\s+/g, ' ')
      .trim();
  return {
    name: field('name') ?? parse(file).name,
    description: field('description'),
    body,
    kind: KINDS.get(field('type') ?? '') ?? 'fact',
  };
}

const TOPIC_LINK = /^\s*(?:[-*+]|\d+\.)?\s*(?:See )?\**\[[^\]]*\]\((?![a-z]+:\/\/)[^)]*\.md\)/;

/** One note for each heading of the index that has more under it than links to topic files. */
function parseIndex(text: string): ParsedNote[] {
  let section = { heading: 'memory', lines: new Array<string>() };
  const sections = [section];
  let fenced = false;
  for (const line of text.split('\n')) {
    if (/^\s*```/.test(line)) fenced = !fenced;
    const heading = fenced ? undefined : /^#{1,3} +(\S.*)/.exec(line)?.[1];
    if (heading) sections.push((section = { heading, lines: [] }));
    else if (fenced || !TOPIC_LINK.test(line)) section.lines.push(line);
  }
  return sections.map(({ heading, lines }) => ({ name: heading, body: lines.join('\n').trim(), kind: 'fact' }));
}

function unusedName(title: string, notes: ClaudeMemoryNote[]): string {
  const words = scrub(stripVTControlCharacters(title))
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu);
  const slug = words?.slice(0, 10).join('-') ?? 'memory';
  let name = slug;
  for (let count = 2; notes.some((note) => note.name === name); count++) name = `${slug}-${count}`;
  return name;
}
