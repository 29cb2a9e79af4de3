import * as z from 'zod';
import { failureOf, WaymarkError } from '../protocol/errors';
import { AUTHORS, NOTE_KINDS } from '../protocol/kinds';
import { Applies, NOTE_STATES, type NoteContent, type Version } from '../protocol/notes';
import { jsonValues } from '../system/json';
import { sha256 } from '../system/ids';
import { KnownSecrets } from '../text/known-secrets';
import { scrub } from '../text/scrub';
import { scrubCues, scrubName } from './scrub-again';
import { cleanApplies, cleanName, cleanNoteText } from './note-text';
import { eachInSlices } from '../system/time-slices';

const MAX_PROBLEMS_SHOWN = 5;

const oneOf = <const T extends readonly [string, ...string[]]>(values: T) =>
  z.string().trim().toLowerCase().pipe(z.enum(values));
const Id = z.union([z.string(), z.number().transform(String)]);

/** Accepts only ISO dates, which cannot be misread. A time with no zone is taken as UTC. */
const IsoDate = z
  .string()
  .trim()
  .transform((text) => text.replace(' ', 'T').replace(/([+-]\d\d)(\d\d)$/, '$1:$2'))
  .pipe(
    z.union(
      [z.iso.date(), z.iso.datetime({ offset: true, local: true })],
      'write it as 2026-03-04 or 2026-03-04T10:00:00Z',
    ),
  )
  .transform((text) => new Date(/T[\d:.]+$/.test(text) ? `${text}Z` : text).toISOString());

const ContentSchema = z.object({
  body: z.string('a note needs a "body" that is text'),
  description: z.string().nullish(),
  kind: oneOf(NOTE_KINDS).nullish(),
  author: oneOf(AUTHORS).nullish(),
  cues: z.union([z.string(), z.array(z.string()).transform((cues) => cues.join(' '))]).nullish(),
  files: z.array(z.string()).nullish(),
  applies: Applies.nullish(),
  hashes: z.record(z.string(), z.string()).nullish(),
  branch: z.string().nullish(),
  commit: z.string().nullish(),
  date: IsoDate.nullish(),
  conversation: Id.nullish(),
  sources: z
    .array(
      z.object({ conversation: Id, path: z.string().transform(scrub).optional(), messages: z.array(Id).default([]) }),
    )
    .nullish(),
  state: oneOf(NOTE_STATES).nullish(),
  reason: z.string().nullish(),
});

const LineSchema = ContentSchema.extend({
  name: z.string('a note needs a "name" that is text'),
  id: Id.nullish(),
  pinned: z.boolean().nullish(),
  versions: z
    .array(
      ContentSchema.extend({
        id: z.string(),
        parent: z.string().optional(),
        restores: z.string().optional(),
        conflicts: z.boolean().optional(),
      }),
    )
    .nullish(),
});

export interface ImportedNote {
  name: string;
  id?: string;
  pinned?: boolean;
  content: NoteContent;
  /** False when the line gave no date, in which case `content.date` is the time of the import. */
  dated: boolean;
  versions: Version[];
}

/** Reads JSON Lines, or one JSON list, of notes. Any bad note fails the whole file, so that none is half imported. */
export async function parseNotes(text: string, file: string): Promise<ImportedNote[]> {
  const now = new Date().toISOString();
  const problems: string[] = [];
  const notes: ImportedNote[] = [];
  await eachInSlices(jsonValues(text, 'note'), ([place, value]) => {
    try {
      notes.push(parseNote(value, now));
    } catch (error) {
      problems.push(`${place}: ${failureOf(error).message}`);
    }
  });
  if (problems.length > 0) throw badFileError(file, problems);
  return notes;
}

/** The error that refuses a whole file, listing its first few problems. */
export function badFileError(file: string, problems: string[]): WaymarkError {
  const more = problems.length > MAX_PROBLEMS_SHOWN ? [`and ${problems.length - MAX_PROBLEMS_SHOWN} more.`] : [];
  const lines = [
    `Nothing was imported from ${file}. Fix these and try again:`,
    ...problems.slice(0, MAX_PROBLEMS_SHOWN),
    ...more,
  ];
  return new WaymarkError('bad-input', lines.join('\n  '));
}

/** The error for one record that fails its schema. */
export function badRecordError(issues: z.ZodError['issues']): WaymarkError {
  const problems = issues.map(({ path, message }) => [path.join('.'), message].filter(Boolean).join(': '));
  return new WaymarkError('bad-input', `${problems.join('; ')}.`);
}

function parseNote(value: unknown, now: string): ImportedNote {
  if (value === undefined) throw new WaymarkError('bad-input', 'not JSON. Write one {"name", "body"} object a line.');
  const { data: line, error } = LineSchema.safeParse(value);
  if (!line) throw badRecordError(error.issues);
  // An earlier release's export may repeat a secret of the body in the name or the cues.
  const known = new KnownSecrets();
  const bodies = [line, ...(line.versions ?? [])];
  const name = scrubName({ id: line.id ?? sha256(line.name), name: cleanName(line.name), versions: bodies }, known);
  return {
    name,
    id: line.id ?? undefined,
    pinned: line.pinned ?? undefined,
    content: contentOf(line, now, known),
    dated: typeof line.date === 'string',
    versions: (line.versions ?? []).map(({ id, parent, restores, conflicts, ...content }) => ({
      ...contentOf(content, now, known),
      id,
      parent,
      restores,
      conflicts,
    })),
  };
}

function contentOf(parsed: z.infer<typeof ContentSchema>, now: string, known: KnownSecrets): NoteContent {
  const wording = cleanNoteText(known.scrub(parsed.body), known.scrub(parsed.description ?? ''));
  return {
    ...wording,
    kind: parsed.kind ?? 'fact',
    author: parsed.author ?? 'user',
    cues: scrubCues(scrub(parsed.cues ?? ''), wording.body, known),
    files: (parsed.files ?? []).map(scrub),
    applies: parsed.applies ? cleanApplies(parsed.applies) : undefined,
    hashes: parsed.hashes
      ? Object.fromEntries(Object.entries(parsed.hashes).map(([file, hash]) => [scrub(file), hash]))
      : undefined,
    branch: parsed.branch ? scrub(parsed.branch) : undefined,
    commit: parsed.commit ?? undefined,
    date: parsed.date ?? now,
    sources: parsed.sources ?? (parsed.conversation ? [{ conversation: parsed.conversation, messages: [] }] : []),
    state: parsed.state ?? 'active',
    reason: parsed.reason ? scrub(parsed.reason) : undefined,
  };
}
