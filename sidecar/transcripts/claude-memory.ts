import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, parse } from 'node:path';
import { failureOf, systemCode } from '../protocol/errors';
import type { NoteKind } from '../protocol/kinds';
import { scrub } from '../text/scrub';
import { shed } from './shed';

export interface ClaudeMemoryNote {
  name: string;
  description?: string;
  body: string;
  kind: NoteKind;
  /** When the file was last changed, in ISO form. */
  date: string;
  path: string;
}

const INDEX = 'MEMORY.md';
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
    if (systemCode(error) !== 'ENOENT') warnings.push(failureOf(error).message);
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
      const text = shed(readFileSync(path, 'utf8'));
      for (const { name, description, body, kind } of file === INDEX ? sectionsOf(text) : [topicOf(text, file)]) {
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

type Found = Omit<ClaudeMemoryNote, 'date' | 'path'>;

function topicOf(text: string, file: string): Found {
  const [whole = '', matter = ''] = /^---\n([^]*?)\n---[ \t]*(?:\n|$)/.exec(text) ?? [];
  return {
    name: fieldOf(matter, 'name') ?? parse(file).name,
    description: fieldOf(matter, 'description'),
    body: text.slice(whole.length).trim(),
    kind: KINDS.get(fieldOf(matter, 'type') ?? '') ?? 'fact',
  };
}

/** A model writes the front matter, with colons unquoted as often as not, so a YAML parser would refuse much of it. */
function fieldOf(matter: string, field: string): string | undefined {
  const value = new RegExp(`^( *)${field}:(.*(?:\\n\\1 .*)*)`, 'm').exec(matter)?.[2];
  const line = value
    ?.replace(/^ *[>|][+-]?\n/, '')
    .replace(/\s+/g, ' ')
    .trim();
  return line ? line.replace(/^(["'])(.*)\1$/, '$2').replaceAll('\\"', '"') : undefined;
}

const POINTER = /^\s*(?:[-*+]|\d+\.)?\s*(?:See )?\**\[[^\]]*\]\((?![a-z]+:\/\/)[^)]*\.md\)/;

/** One note for each heading of the index that has more under it than pointers to topic files. */
function sectionsOf(text: string): Found[] {
  let section = { heading: 'memory', lines: new Array<string>() };
  const sections = [section];
  let fenced = false;
  for (const line of text.split('\n')) {
    if (/^\s*```/.test(line)) fenced = !fenced;
    const heading = fenced ? undefined : /^#{1,3} +(\S.*)/.exec(line)?.[1];
    if (heading) sections.push((section = { heading, lines: [] }));
    else if (fenced || !POINTER.test(line)) section.lines.push(line);
  }
  return sections.map(({ heading, lines }) => ({ name: heading, body: lines.join('\n').trim(), kind: 'fact' }));
}

function unusedName(title: string, notes: ClaudeMemoryNote[]): string {
  const words = scrub(title)
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu);
  const slug = words?.slice(0, 10).join('-') ?? 'memory';
  let name = slug;
  for (let count = 2; notes.some((note) => note.name === name); count++) name = `${slug}-${count}`;
  return name;
}
