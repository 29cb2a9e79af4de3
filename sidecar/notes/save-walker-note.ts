/** Saves the notes that a distiller found during a walk, respecting carves and tombstones. */

import type { NoteKind } from '../protocol/kinds';
import type { Applies, RepositoryState, Note, NoteSource } from '../protocol/notes';
import type { Store } from '../store/store';
import { scrub } from '../text/scrub';
import { shorten } from '../text/shorten';
import { cuesFrom, mergeCues } from './cues';
import { MAX_FILES_PER_NOTE } from './file-hashes';
import { Forgotten } from './forgotten';
import { addVersion, ensureNote, findNote, type NewVersion } from './note-storage';
import { seemsToConflict } from './same-subject';
import { BODY_LIMIT_CHARS, cleanApplies, cleanName, cleanNoteText, NAME_LIMIT_CHARS, sameWords } from './note-text';

const MAX_SOURCES = 20;

/** Where in a conversation the walker found something. */
export interface WalkOrigin extends Pick<RepositoryState, 'branch' | 'commit'> {
  walk: string;
  /** The key of the last message that the note came from. `date` is the date of that message. */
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
  hashes?: RepositoryState['hashes'];
  applies?: Applies;
  conflicts?: boolean;
  /** Notes that this one is renamed, split or merged from. It takes over their sources and cues. */
  predecessors?: Note[];
  /** The texts that the cues are taken from, most important first. */
  cueTexts: string[];
}

/** What saving did to a note. `protected` means that it is a carve, which the walker cannot overwrite. */
export interface NoteEffect {
  kind: 'created' | 'updated' | 'protected';
  note: string;
}

/** Adds a version, and creates the note if need be. Returns undefined if the note is unchanged, blank or forgotten. */
export function saveWalkerNote(store: Store, proposed: WalkerNote, origin: WalkOrigin): NoteEffect | undefined {
  if (!/[\p{L}\p{N}]/u.test(proposed.name) || proposed.body.trim() === '') return undefined;
  const name = cleanName(shorten(scrub(proposed.name), NAME_LIMIT_CHARS));
  const sources = [origin.source];
  const forgotten = new Forgotten(store);
  const said = shorten(scrub(proposed.body), BODY_LIMIT_CHARS).trim();
  const body = forgotten.removeFrom(said);
  if (body === '' || forgotten.includes({ name, body, sources })) return undefined;
  const wording = cleanNoteText(body, body === said ? proposed.description : '');
  const earlier = findNote(store, name);
  const unchanged = earlier !== undefined && sameWords(earlier.body, wording.body);
  if (unchanged && earlier.author !== 'walker')
    return earlier.state === 'active' ? protectedEffect(earlier) : undefined;

  const predecessors = [...(earlier ? [earlier] : []), ...(proposed.predecessors ?? [])];
  const applies = proposed.applies ? cleanApplies(proposed.applies) : earlier?.applies;
  const cues = cuesFrom(
    [...(applies?.to ?? []), ...proposed.cueTexts].map((text) => forgotten.hideIn(text, sources, '')),
  );
  const version: NewVersion = {
    ...wording,
    applies,
    kind: proposed.kind ?? earlier?.kind ?? 'fact',
    cues: mergeCues(
      cues,
      predecessors
        .map((note) => note.cues)
        .join(' ')
        .trim(),
    ),
    files: (proposed.files?.length ? proposed.files.map(scrub) : (earlier?.files ?? [])).slice(0, MAX_FILES_PER_NOTE),
    hashes: proposed.hashes ?? (proposed.files?.length ? undefined : earlier?.hashes),
    state: 'active',
    conflicts:
      earlier && earlier.author !== 'walker' && (proposed.conflicts ?? seemsToConflict(earlier.body, wording.body)),
    ...provenance(origin, earlier, predecessors),
  };
  // Archiving is dated just after the note's turn, and must not hide other words that a later reading finds there.
  if (earlier?.state === 'archived' && !unchanged && Date.parse(earlier.date) - Date.parse(origin.date) === 1)
    version.date = earlier.date;
  // A restatement is saved too: its date stops an older change, filed later, from replacing it.
  const note = addVersion(store, earlier?.id ?? ensureNote(store, name), version);
  return earlier ? effectOn(earlier, note) : { kind: 'created', note: note.id };
}

/** Records that a note no longer holds. For a carve, this becomes a suggestion that disputes it. */
export function retireNote(store: Store, name: string, origin: WalkOrigin): NoteEffect | undefined {
  const earlier = findNote(store, name);
  if (earlier?.state !== 'active') return undefined;
  const conflicts = earlier.author !== 'walker';
  const version: NewVersion = { ...earlier, state: 'retired', conflicts, ...provenance(origin, earlier) };
  return effectOn(earlier, addVersion(store, earlier.id, version));
}

function provenance(
  { walk, said, date, source, branch, commit }: WalkOrigin,
  earlier?: Note,
  predecessors = earlier ? [earlier] : [],
) {
  const all = [source, ...predecessors.flatMap((note) => note.sources)];
  const sources = all
    .filter((one, at) => all.findIndex((other) => other.conversation === one.conversation) === at)
    .slice(0, MAX_SOURCES);
  return { author: 'walker' as const, parent: earlier?.version, walk, said, date, sources, branch, commit };
}

function protectedEffect(note: Note): NoteEffect {
  return { kind: 'protected', note: note.id };
}

function effectOn(earlier: Note, current: Note): NoteEffect | undefined {
  if (earlier.author !== 'walker') return protectedEffect(earlier);
  const changed = earlier.state !== current.state || !sameWords(earlier.body, current.body);
  return changed ? { kind: 'updated', note: current.id } : undefined;
}
