import * as z from 'zod';
import { readIfPresent } from '../system/files';
import { sha256 } from '../system/ids';
import { parseJson } from '../system/json';
import { TableChange } from './changes';

/** A journal is lines of "CHECKSUM JSON": a header, then one record for each transaction. */
const CHECKSUM_CHARS = 16;
const NEWLINE = 0x0a;

const Header = z.object({
  format: z.number(),
  /** The id of the snapshot that this journal follows. */
  base: z.string(),
  /** The base of the journal before this one. */
  parent: z.string(),
});
export type JournalHeader = z.infer<typeof Header>;

const JournalRecord = z.object({
  number: z.number(),
  changes: z.array(TableChange),
  /** Set when the data that this transaction removed must also be erased from every file. */
  erase: z.boolean().optional(),
});
export type JournalRecord = z.infer<typeof JournalRecord>;

export interface Journal {
  path: string;
  sizeBytes: number;
  /** Absent when the first line is damaged. */
  header?: JournalHeader;
  records: JournalRecord[];
  /** Whole lines that fail their checksum. */
  damaged: Buffer[];
  /** What follows the last line end: a write that was cut short. */
  torn?: Buffer;
}

export function journalLine(entry: JournalHeader | JournalRecord): string {
  const json = JSON.stringify(entry);
  return `${sha256(json).slice(0, CHECKSUM_CHARS)} ${json}\n`;
}

function parseLine<T>(line: Buffer, schema: z.ZodType<T>): T | undefined {
  const json = line.subarray(CHECKSUM_CHARS + 1);
  const intact = line.toString('latin1', 0, CHECKSUM_CHARS + 1) === `${sha256(json).slice(0, CHECKSUM_CHARS)} `;
  return intact ? parseJson(json.toString(), schema) : undefined;
}

/** Reads every intact record, including those after a damaged one. */
export function readJournal(path: string): Journal | undefined {
  const bytes = readIfPresent(path);
  if (!bytes) return undefined;
  const journal: Journal = { path, sizeBytes: bytes.length, records: [], damaged: [] };
  for (let start = 0; start < bytes.length;) {
    const end = bytes.indexOf(NEWLINE, start);
    if (end === -1) return { ...journal, torn: bytes.subarray(start) };
    const line = bytes.subarray(start, end);
    const header = start === 0 ? parseLine(line, Header) : undefined;
    const record = header ? undefined : parseLine(line, JournalRecord);
    if (header) journal.header = header;
    else if (record) journal.records.push(record);
    else journal.damaged.push(line);
    start = end + 1;
  }
  return journal;
}
