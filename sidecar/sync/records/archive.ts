import * as z from 'zod';
import type { Memory } from '../../memory/memory';
import { badFileError, badRecordError } from '../../notes/import-format';
import { nameHash } from '../../notes/tombstones';
import { cleanApplies, cleanName, cleanNoteText } from '../../notes/note-text';
import { scrubNoteAgain } from '../../notes/scrub-again';
import { failureOf, WaymarkError } from '../../protocol/errors';
import type { ImportCounts } from '../../protocol/notes';
import { jsonLines, parseJson } from '../../system/json';
import { scrub } from '../../text/scrub';
import { mergeNames, sparingNamesake } from './merge-names';
import { Replica } from './replica';
import { MemoryRecord, type SyncedNote } from './record-schemas';
import { eachInSlices } from '../../system/time-slices';

/** A full export, which carries sync's records in a file: a header line, then one record per line. */

const FORMAT = 1;
const ArchiveHeader = z.object({ type: z.literal('waymark-memory'), format: z.number(), records: z.number() });

export async function exportArchive(memory: Memory | undefined): Promise<object[]> {
  const records = memory ? await new Replica(memory).readAll() : [];
  const heading: z.infer<typeof ArchiveHeader> = { type: 'waymark-memory', format: FORMAT, records: records.length };
  return [heading, ...records];
}

/** Returns undefined for a file of another kind. One bad line fails the whole file, so nothing is half imported. */
export async function parseArchive(text: string, file: string): Promise<MemoryRecord[] | undefined> {
  if (!parseJson(/\S[^\r\n]*/.exec(text)?.[0] ?? '', ArchiveHeader)) return undefined;
  const records = new Map<string, MemoryRecord>();
  const problems: string[] = [];
  let missing = 0;
  await eachInSlices(jsonLines(text), ([place, value]) => {
    try {
      const heading = ArchiveHeader.safeParse(value).data;
      if (heading && heading.format > FORMAT)
        throw new WaymarkError('bad-input', 'a newer Waymark wrote it. Update this one.');
      missing += heading?.records ?? -1;
      if (!heading) addRecord(records, parseRecord(value));
    } catch (error) {
      problems.push(`${place}: ${failureOf(error).message}`);
    }
  });
  if (missing > 0 && problems.length === 0) problems.push(`It lacks ${missing} of its lines. Export it again.`);
  if (problems.length > 0) throw badFileError(file, problems);
  return [...records.values()];
}

export async function importArchive(memory: Memory, records: MemoryRecord[]): Promise<ImportCounts> {
  const counts = { created: 0, updated: 0, unchanged: 0, forgotten: 0, erased: 0, walks: 0 };
  await new Replica(memory).merge(records, (_record, effect) => {
    if (effect !== 'other' && effect !== 'none') counts[effect === 'walk' ? 'walks' : effect]++;
  });
  await memory.index.ready();
  return counts;
}

/** Merges records that share a key, since several exports may have been concatenated. */
function addRecord(records: Map<string, MemoryRecord>, record: MemoryRecord): void {
  const known = records.get(record.key);
  if (known?.type === 'name' && record.type === 'name')
    records.set(record.key, mergeNames(sparingNamesake(known, record), sparingNamesake(record, known)));
  else if (known?.type !== 'walk' || known.walk) records.set(record.key, record);
}

function parseRecord(value: unknown): MemoryRecord {
  if (value === undefined) throw new WaymarkError('bad-input', 'not JSON. Export the file again.');
  const { data: record, error } = MemoryRecord.safeParse(value);
  if (!record) throw badRecordError(error.issues.slice(0, 3));
  if (record.type === 'walk' || !record.note) return record;
  const note = validated(scrubNoteAgain(record.note));
  return { ...record, key: nameHash(note.name), note };
}

/** The file may have been edited. */
function validated(note: SyncedNote): SyncedNote {
  const versions = note.versions.map((version) => ({
    ...version,
    ...cleanNoteText(version.body, version.description),
    cues: scrub(version.cues),
    applies: version.applies && cleanApplies(version.applies),
  }));
  return { ...note, name: cleanName(note.name), versions };
}
