import { appendFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { ErasedNote } from '../../notes/erase-note';
import type { Quote } from '../../notes/trace-finder';
import type { RecallRecord } from '../../protocol/evidence';
import type { Fix } from '../../protocol/fixes';
import { RETRIEVERS } from '../../protocol/kinds';
import { ConversationRef } from '../../protocol/recall';
import { Scope } from '../../protocol/method-schema';
import { makePrivateFolder, OWNER_ONLY_FILE, readIfPresent, writeDurably, renameFile } from '../../system/files';
import { parseJson, readJson } from '../../system/json';
import type { KnownSecrets } from '../../text/known-secrets';
import { scrubBlock, withoutEntries } from '../block';
import { DeliveryFiles } from '../delivered-notes';

/** A log is two files, the current and the previous, each of at most this size. */
const FILE_LIMIT_BYTES = 2 * 1024 * 1024;

const Notes = z.array(
  z.object({ id: z.string(), name: z.string(), scope: Scope, score: z.number(), because: z.string() }),
);
const LoggedFix = z.custom<Fix>((fix) => typeof fix === 'object' && fix !== null && 'action' in fix);
const LoggedRecord: z.ZodType<RecallRecord> = z.object({
  id: z.string(),
  at: z.string(),
  project: z.string(),
  conversation: ConversationRef.optional(),
  event: z.enum(['start', 'prompt', 'compact', 'inject', 'action']),
  query: z.string(),
  outcome: z.enum(['found', 'nothing', 'failed']),
  shadow: z.boolean(),
  notes: Notes,
  passedOver: Notes,
  block: z.string(),
  budgetBytes: z.number(),
  elapsedMs: z.number(),
  retriever: z.enum(RETRIEVERS).optional(),
  fallback: z.string().optional(),
  fallbackFix: LoggedFix.optional(),
  failure: z.object({ code: z.string(), message: z.string(), fix: LoggedFix.optional() }).optional(),
});
const RecordHead = z.object({ query: z.string(), conversation: ConversationRef.optional() });
type RecordHead = z.infer<typeof RecordHead>;
const Matches = z.object({ at: z.string(), notes: z.array(z.object({ id: z.string(), score: z.number() })) });
const Dates = z.record(z.string(), z.string());

const linesIn = (file: string) => readIfPresent(file)?.toString().split('\n').filter(Boolean) ?? [];
/** Identifies a line without parsing it: its length, and its start, which holds the record's id. */
const labelOf = (line: string) => `${line.length} ${line.slice(0, 80)}`;
/** The leading newline ends any line that a crash cut short. */
const lineOf = (record: RecallRecord) => `\n${JSON.stringify(record)}`;

/**
 * The recall log of one project or store file. It is kept outside the store, so that recall never writes to a store.
 */
export class RecallLog {
  readonly deliveries: DeliveryFiles;
  private readonly latest: string;
  private readonly earlier: string;
  private readonly matched: string;

  constructor(private readonly folder: string) {
    this.deliveries = new DeliveryFiles(join(folder, 'given'));
    this.latest = join(folder, 'log.jsonl');
    this.earlier = join(folder, 'earlier.jsonl');
    this.matched = join(folder, 'matched.json');
  }

  append(record: RecallRecord): void {
    const line = lineOf(record);
    const size = statSync(this.latest, { throwIfNoEntry: false })?.size;
    if (size === undefined) makePrivateFolder(this.folder);
    else if (size + Buffer.byteLength(line) > FILE_LIMIT_BYTES) {
      writeDurably(this.matched, JSON.stringify(this.lastMatched()));
      renameFile(this.latest, this.earlier);
    }
    appendFileSync(this.latest, line, { mode: OWNER_ONLY_FILE });
  }

  /** Newest first. To save time, only lines that contain `substring` are parsed. */
  read(limit: number, wanted: (record: RecallRecord) => boolean = () => true, substring = ''): RecallRecord[] {
    const records: RecallRecord[] = [];
    const escaped = JSON.stringify(substring).slice(1, -1);
    for (const file of [this.latest, this.earlier]) {
      for (const line of linesIn(file).reverse()) {
        const record = line.includes(escaped) ? parseJson(line, LoggedRecord) : undefined;
        if (record && wanted(record) && records.push(record) >= limit) return records;
      }
    }
    return records;
  }

  /** When each note last matched a prompt, by note id. The dates survive the log's rotation. */
  lastMatched(): Record<string, string> {
    const dates = readJson(this.matched, Dates) ?? {};
    for (const { at, notes } of linesIn(this.latest).flatMap((line) => parseJson(line, Matches) ?? []))
      for (const { id, score } of notes) if (score > 0) dates[id] = at;
    return dates;
  }

  purge(erased: ErasedNote): void {
    const id = JSON.stringify(erased.id);
    this.rewrite(
      (record) => [withoutNote(record, erased)],
      (line) =>
        !line.includes(id) &&
        (erased.isCleared(labelOf(line)) || headPasses(line, ({ query }) => !erased.isRepeatedIn(query))),
    );
  }

  *queries(): Generator<Quote> {
    for (const file of [this.latest, this.earlier]) {
      for (const line of linesIn(file)) {
        const head = parseJson(line, RecordHead);
        if (head) yield { id: labelOf(line), text: head.query };
      }
    }
  }

  scrub(known: KnownSecrets): void {
    this.rewrite((record) => [withoutSecrets(record, known)]);
  }

  drop(unwanted: (record: RecordHead) => boolean): void {
    this.rewrite(
      () => [],
      (line) => headPasses(line, (head) => !unwanted(head)),
    );
  }

  /** Parsing a record whole is slow, so a line that `stays` is copied. Any other that is damaged is dropped. */
  private rewrite(
    change: (record: RecallRecord) => RecallRecord[],
    stays: (line: string) => boolean = () => false,
  ): void {
    function rewritten(line: string): string[] {
      const record = parseJson(line, LoggedRecord);
      return record ? change(record).map(lineOf) : [];
    }
    for (const file of [this.latest, this.earlier]) {
      rmSync(`${file}.tmp`, { force: true });
      const lines = linesIn(file);
      const changes = new Map(lines.filter((line) => !stays(line)).map((line) => [line, rewritten(line).join('')]));
      if ([...changes].some(([line, after]) => after !== `\n${line}`))
        writeDurably(file, lines.map((line) => changes.get(line) ?? `\n${line}`).join(''));
    }
  }
}

function headPasses(line: string, test: (head: RecordHead) => boolean): boolean {
  const head = parseJson(line, RecordHead);
  return head !== undefined && test(head);
}

/** Removes a forgotten note from a record, and blanks the query and any reasons that may quote it. */
function withoutNote(record: RecallRecord, erased: ErasedNote): RecallRecord {
  const isForgotten = (note?: { id: string }) => note?.id === erased.id;
  if (![...record.notes, ...record.passedOver].some(isForgotten) && !erased.isRepeatedIn(record.query)) return record;
  const cleared = (text: string) => (erased.sharesTermWith(text) || text.includes(erased.name) ? '' : text);
  const others = (notes: RecallRecord['notes']) =>
    notes.filter((note) => !isForgotten(note)).map((note) => ({ ...note, because: cleared(note.because) }));
  return {
    ...record,
    query: cleared(record.query),
    notes: others(record.notes),
    passedOver: others(record.passedOver),
    block: withoutEntries(record.block, (position) => isForgotten(record.notes[position])),
  };
}

/** The reasons quote the query's words. */
function withoutSecrets(record: RecallRecord, known: KnownSecrets): RecallRecord {
  const query = known.withoutRepeats(known.learn(record.query));
  const block = scrubBlock(record.block, known);
  const scrubbed = (notes: RecallRecord['notes']) =>
    notes.map((note) => ({
      ...note,
      name: known.scrubSlug(note.name, block),
      because: query === record.query ? known.scrubSlug(note.because, query) : '',
    }));
  return { ...record, query, block, notes: scrubbed(record.notes), passedOver: scrubbed(record.passedOver) };
}
