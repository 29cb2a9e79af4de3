import { isTombstoneOf } from '../../notes/forgotten';
import { union, type Tombstone } from '../../notes/tombstones';
import { compareText } from '../../text/compare';
import { words } from '../../text/words';
import type { NameRecord, SyncedNote, VersionRecord } from './record-schemas';

/**
 * Merges two stores' records for one name. It is commutative, associative and idempotent, and reads no clock. It only
 * collects versions: the version order picks the current one afterwards.
 */
export function mergeNames(a: NameRecord, b: NameRecord): NameRecord {
  const tombstones = mergeById(a.tombstones, b.tombstones, mergeTombstones);
  const erasedVersions = union(a.erasedVersions, b.erasedVersions);
  // A side that lacks one of the tombstones holds the note that was forgotten, so its note is dropped.
  const [first, second] = [a, b].flatMap((side) => (side.tombstones.length === tombstones.length && side.note) || []);
  const note = first && mergeNotes(first, second ?? first);
  const versions = note?.versions.filter(({ id }) => !erasedVersions.includes(id)) ?? [];
  return { ...a, note: note && versions.length > 0 ? { ...note, versions } : null, tombstones, erasedVersions };
}

/** Whether `other` has a tombstone for the record's note that the record lacks. */
export function isForgottenBy({ note, tombstones }: NameRecord, other: NameRecord): boolean {
  const isNew = ({ id }: Tombstone) => !tombstones.some((known) => known.id === id);
  return note !== null && other.tombstones.some((tombstone) => isNew(tombstone) && isTombstoneOf(tombstone, note));
}

/**
 * Call on each side before merging. A note that only shares its name with one that `other` forgot gets those
 * tombstones, as if it had been written after them, and so survives.
 */
export function sparingNamesake(record: NameRecord, other: NameRecord): NameRecord {
  if (!record.note || isForgottenBy(record, other)) return record;
  return { ...record, tombstones: mergeById(record.tombstones, other.tombstones, mergeTombstones) };
}

/** The copy of a version without what forgetting has removed from another copy. It gains no text. */
export function withoutRemovedText(version: VersionRecord, other: VersionRecord): VersionRecord {
  const { body, description } = version.kind === 'episode' && textLength(other) < textLength(version) ? other : version;
  const allowed = new Set(words(other.cues));
  const cues = words(version.cues);
  const kept = cues.filter((word) => allowed.has(word));
  return { ...version, body, description, cues: kept.length < cues.length ? kept.join(' ') : version.cues };
}

function mergeTombstones(a: Tombstone, b: Tombstone): Tombstone {
  return { id: a.id, sketches: union(a.sketches, b.sketches), messages: union(a.messages, b.messages) };
}

function mergeNotes(a: SyncedNote, b: SyncedNote): SyncedNote {
  const { id, name } = (compareText(a.id, b.id) || compareText(a.name, b.name)) <= 0 ? a : b;
  const { pinned, repins } = (a.repins - b.repins || Number(a.pinned) - Number(b.pinned)) >= 0 ? a : b;
  return { id, name, pinned, repins, versions: mergeById(a.versions, b.versions, mergeVersions) };
}

/**
 * Two copies of a version can differ in their withdrawal, and in what forgetting a note has removed: words from the
 * cues, and sentences from an episode. A date that was in the future may also have been moved back.
 */
function mergeVersions(a: VersionRecord, b: VersionRecord): VersionRecord {
  const { withdrawnBy, withdrawals } =
    (a.withdrawals - b.withdrawals || compareText(a.withdrawnBy ?? '', b.withdrawnBy ?? '')) >= 0 ? a : b;
  const { body, description } = a.kind === 'episode' && textLength(b) < textLength(a) ? b : a;
  const date = a.date < b.date ? a.date : b.date;
  return { ...a, body, description, date, cues: commonCues(a.cues, b.cues), withdrawnBy, withdrawals };
}

function commonCues(a: string, b: string): string {
  if (a === b) return a;
  const others = new Set(words(a < b ? b : a));
  return words(a < b ? a : b)
    .filter((word) => others.has(word))
    .join(' ');
}

function mergeById<T extends { id: string }>(a: readonly T[], b: readonly T[], merge: (a: T, b: T) => T): T[] {
  const all = new Map<string, T>();
  for (const item of [...a, ...b]) {
    const known = all.get(item.id);
    all.set(item.id, known ? merge(known, item) : item);
  }
  return [...all.values()].sort((x, y) => compareText(x.id, y.id));
}

const textLength = ({ body, description }: VersionRecord) => body.length + description.length;
