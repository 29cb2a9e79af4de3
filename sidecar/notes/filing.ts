import type { NoteKind } from '../protocol/kinds';
import type { Basis, Note, NoteSource } from '../protocol/notes';
import type { Store } from '../store/store';
import { scrub } from '../text/scrub';
import { shorten } from '../text/shorten';
import { terms } from '../text/words';
import { seemsToConflict } from './conflict';
import { cuesFrom, mergeCues } from './cues';
import { FILES_KEPT } from './files';
import { addVersion, ensureNote, findNote, noteById, settle, type NewVersion } from './notes';
import { isForgottenName, saysWhatWasForgotten, withoutForgotten } from './tombstones';
import { BODY_LIMIT_CHARS, cleanName, cleanWording, NAME_LIMIT_CHARS, sameWords } from './wording';

const SOURCES_KEPT = 20;
/** The share of words in common that makes a draft a version of a rejected note, and so only a suggestion. */
const SAME_AS_REJECTED = 0.7;

/** Where in a conversation the walker found something. */
export interface Origin extends Pick<Basis, 'branch' | 'commit'> {
  walk: string;
  /** The key and the date of the last message that it rests on. */
  said: string;
  date: string;
  source: NoteSource;
}

export interface WalkerNote {
  name: string;
  body: string;
  description?: string;
  kind?: NoteKind;
  files?: string[];
  hashes?: Basis['hashes'];
  conflicts?: boolean;
  /** Texts to take the cues from, the most telling first. */
  leadUp: string[];
}

/** What filing did to a note. Nothing is reported for a note that stands as it stood. */
export interface Effect {
  kind: 'created' | 'updated' | 'protected';
  note: string;
}

export function fileNote(store: Store, proposed: WalkerNote, origin: Origin): Effect | undefined {
  if (!/[\p{L}\p{N}]/u.test(proposed.name) || proposed.body.trim() === '') return undefined;
  const name = cleanName(shorten(scrub(proposed.name), NAME_LIMIT_CHARS));
  const wording = cleanWording(shorten(scrub(proposed.body), BODY_LIMIT_CHARS), proposed.description);
  const earlier = findNote(store, name) ?? rejectedAs(store, wording.body);
  const sources = [origin.source];
  if (!earlier && isForgottenName(store, name)) return undefined;
  const same = earlier !== undefined && sameWords(earlier.body, wording.body);
  if (same && earlier.author !== 'walker') return earlier.state === 'active' ? protectedNote(earlier) : undefined;
  if (saysWhatWasForgotten(store, { body: wording.body, sources })) return undefined;

  const version: NewVersion = {
    ...wording,
    kind: proposed.kind ?? earlier?.kind ?? 'fact',
    cues: mergeCues(cuesFrom(withoutForgotten(store, proposed.leadUp, sources)), earlier?.cues),
    files: (proposed.files?.length ? proposed.files.map(scrub) : (earlier?.files ?? [])).slice(0, FILES_KEPT),
    hashes: proposed.hashes ?? (proposed.files?.length ? undefined : earlier?.hashes),
    state: 'active',
    conflicts:
      earlier && earlier.author !== 'walker' && (proposed.conflicts ?? seemsToConflict(earlier.body, wording.body)),
    ...stamp(origin, earlier),
  };
  // A restatement is a version too: its date keeps an older change from replacing what was said last.
  const note = addVersion(store, earlier?.id ?? ensureNote(store, name), version);
  return earlier ? effectOn(earlier, note) : { kind: 'created', note: note.id };
}

/** A distiller is not shown rejected notes, so it may file one again under a new name. */
function rejectedAs(store: Store, body: string): Note | undefined {
  const own = new Set(terms(body));
  const rejected = store.all<{ id: string; body: string }>(
    `SELECT note AS id, body FROM versions WHERE state = 'rejected' AND id = (SELECT version FROM notes WHERE id = note)`,
  );
  const same = rejected.find((other) => {
    const theirs = new Set(terms(other.body));
    const shared = [...own].filter((term) => theirs.has(term)).length;
    return shared > 0 && shared >= (own.size + theirs.size - shared) * SAME_AS_REJECTED;
  });
  return same && noteById(store, same.id);
}

export function retireNote(store: Store, name: string, origin: Origin): Effect | undefined {
  const earlier = findNote(store, name);
  if (earlier?.state !== 'active') return undefined;
  const conflicts = earlier.author !== 'walker';
  const version: NewVersion = { ...earlier, state: 'retired', conflicts, ...stamp(origin, earlier) };
  return effectOn(earlier, addVersion(store, earlier.id, version));
}

function stamp({ walk, said, date, source, branch, commit }: Origin, earlier?: Note) {
  const others = earlier?.sources.filter((other) => other.conversation !== source.conversation) ?? [];
  const sources = [source, ...others].slice(0, SOURCES_KEPT);
  return { author: 'walker' as const, parent: earlier?.version, walk, said, date, sources, branch, commit };
}

function protectedNote(note: Note): Effect {
  return { kind: 'protected', note: note.id };
}

function effectOn(earlier: Note, now: Note): Effect | undefined {
  if (earlier.author !== 'walker') return protectedNote(earlier);
  const changed = earlier.state !== now.state || !sameWords(earlier.body, now.body);
  return changed ? { kind: 'updated', note: now.id } : undefined;
}

const FROM_MESSAGES = 'said IN (SELECT value FROM json_each(?)) AND withdrawn_by IS NULL';

/** The ids of the walker's versions that came from these messages. */
export function versionsFrom(store: Store, messageKeys: string[]): Set<string> {
  const rows = store.all<{ id: string }>(`SELECT id FROM versions WHERE ${FROM_MESSAGES}`, [
    JSON.stringify(messageKeys),
  ]);
  return new Set(rows.map(({ id }) => id));
}

/** Makes way for a redo: the walker's versions from these messages leave their notes, until that run is undone. */
export function withdrawVersions(store: Store, ids: Set<string>, run: string): void {
  setWithdrawn(store, run, 'id IN (SELECT value FROM json_each(?))', JSON.stringify([...ids]));
}

/** Takes back the versions that a run filed, and brings back those that it withdrew. Gives how many notes it touched. */
export function undoVersionsOfRun(store: Store, run: string): number {
  const taken = setWithdrawn(store, 'undo', 'walk IN (SELECT id FROM walks WHERE run = ?)', run);
  return new Set([...taken, ...setWithdrawn(store, null, 'withdrawn_by = ?', run)]).size;
}

function setWithdrawn(store: Store, by: string | null, where: string, param: string): string[] {
  const rows = store.all<{ note: string }>(`SELECT DISTINCT note FROM versions WHERE ${where}`, [param]);
  store.run(`UPDATE versions SET withdrawn_by = ?, withdrawals = withdrawals + 1 WHERE ${where}`, [by, param]);
  for (const { note } of rows) settle(store, note);
  return rows.map(({ note }) => note);
}
