import { WaymarkError } from '../protocol/errors';
import type { Author, NoteKind } from '../protocol/kinds';
import type { Basis, Note, NoteContent, Version } from '../protocol/notes';
import type { Store } from '../store/store';
import { scrub } from '../text/scrub';
import { addVersion, ensureNote, findNote, requireNote, setPinned, versionsOf } from './notes';
import { byDate } from './version-order';
import { cleanName, cleanWording, sameWords } from './wording';

/** What the person or their agent does to a note on purpose. Each act adds a version that outranks the walker's. */

export interface Carve extends Basis {
  name: string;
  body: string;
  description?: string;
  kind?: NoteKind;
  /** Repository-relative. The default is those of the note that it replaces. */
  files?: string[];
}

export type Carver = Exclude<Author, 'walker'>;

function refuseAgent(author: Carver, note?: Note): void {
  if (author !== 'agent' || note?.author !== 'user') return;
  throw new WaymarkError(
    'forbidden',
    `"${note.name}" is the person's own note, and only they can change it. Tell them, or use another name.`,
  );
}

const today = () => new Date().toISOString();

export function remember(store: Store, carve: Carve, author: Carver = 'user'): Note {
  const name = cleanName(carve.name);
  const wording = cleanWording(carve.body, carve.description);
  return store.transact(() => {
    const earlier = findNote(store, name);
    refuseAgent(author, earlier);
    return addVersion(store, ensureNote(store, name), {
      ...wording,
      kind: carve.kind ?? earlier?.kind ?? 'fact',
      author,
      date: today(),
      cues: earlier?.cues ?? '',
      files: carve.files ?? earlier?.files ?? [],
      hashes: carve.files ? carve.hashes : earlier?.hashes,
      branch: carve.branch,
      commit: carve.commit,
      sources: earlier?.sources ?? [],
      state: 'active',
      parent: earlier?.version,
    });
  });
}

export function reject(store: Store, name: string, reason?: string, author: Carver = 'user'): Note {
  const note = requireNote(store, name);
  refuseAgent(author, note);
  const rejected = { state: 'rejected' as const, reason: reason && scrub(reason), date: today() };
  return addVersion(store, note.id, { ...note, ...rejected, author, parent: note.version });
}

export function pin(store: Store, name: string, pinned: boolean): Note {
  const note = requireNote(store, name);
  setPinned(store, note.id, pinned);
  return { ...note, pinned };
}

export function acceptSuggestion(store: Store, name: string): Note {
  const note = requireNote(store, name);
  return adopt(store, note, suggestionFor(store, note));
}

/** Keeps the carve as it is, and ends any dispute. */
export function dismissSuggestion(store: Store, name: string): Note {
  const note = requireNote(store, name);
  suggestionFor(store, note);
  return adopt(store, note, note);
}

/** Goes back to what the note said before. Undoing again goes further back. */
export function undo(store: Store, name: string): Note {
  const note = requireNote(store, name);
  const versions = versionsOf(store, note.id);
  const seen = new Set<string>();
  let version = versions.find(({ id }) => id === note.version);
  while (version && !seen.has(version.id)) {
    seen.add(version.id);
    if (!version.restores && (version.state !== note.state || !sameWords(version.body, note.body))) {
      return adopt(store, note, version, version.id);
    }
    version = before(version, versions);
  }
  throw new WaymarkError('not-found', `"${note.name}" has no earlier version. To remove it, use "waymark forget".`);
}

/** A walker's version follows the one said before it, whichever was filed first. A carve follows its parent. */
function before(version: Version, versions: Version[]): Version | undefined {
  if (version.author !== 'walker') return versions.find(({ id }) => id === (version.restores ?? version.parent));
  return versions.toSorted(byDate).findLast((other) => other.author === 'walker' && byDate(other, version) < 0);
}

function suggestionFor(store: Store, note: Note): Version {
  const suggestion = versionsOf(store, note.id).find(({ id }) => id === note.suggestion);
  if (suggestion) return suggestion;
  throw new WaymarkError('not-found', `The walker has no suggestion for "${note.name}".`);
}

function adopt(store: Store, note: Note, content: NoteContent, restores?: string): Note {
  return addVersion(store, note.id, { ...content, author: 'user', parent: note.version, restores, conflicts: false });
}
