import type { NoteSource } from '../protocol/notes';
import type { Store } from '../store/store';
import { terms, words } from '../text/words';
import { redactEpisodes } from './episode-storage';
import { refreshCurrentVersion, requireNote } from './note-storage';
import { addTombstone, nameHash } from './tombstones';
import { handleOf } from './note-text';
import { amongVersions, repeatTest, versionsToErase, type TraceFinder } from './trace-finder';

/** This many of its terms in a row are a quotation. */
const QUOTED_TERMS = 3;

/** What is needed to find and remove the other traces of an erased note. */
export interface ErasedNote {
  id: string;
  /** The ids that it had before sync merged it with a note of the same name. */
  formerIds?: string[];
  name: string;
  sources: NoteSource[];
  /** The names of other notes that say the same, in any version. */
  similarNotes: string[];
  /** Whether a text repeats most of any version of the note. */
  isRepeatedIn: (text: string) => boolean;
  /** Whether the quote with this id is already known not to repeat the note. */
  isCleared: (quote: string) => boolean;
  /** Whether a text, such as a title that was cut short, has a run of the note's terms or nothing but its terms. */
  isQuotedIn: (text: string) => boolean;
  /** Whether a text has any of the note's terms. */
  sharesTermWith: (text: string) => boolean;
}

/**
 * Deletes a note with all its versions and leaves a tombstone, or adds to the one that another machine left. Call it
 * inside `Store.erase`.
 */
export function eraseNote(store: Store, name: string, tombstoneId?: string, traces?: TraceFinder): ErasedNote {
  // A note whose versions are all withdrawn is listed nowhere, but its text is still stored and must be erasable.
  const [withdrawn] = store.all<{ id: string; name: string }>(
    'SELECT id, name FROM notes WHERE handle = ? AND version IS NULL',
    [handleOf(name)],
  );
  const note = withdrawn ?? requireNote(store, name);
  const versions = versionsToErase(store, note.id);
  const { suspects, cleared } = traces?.tracesOf(versions) ?? {};
  const bodies = versions.map((version) => version.body);
  const sources = versions.flatMap((version) => JSON.parse(version.sources) as NoteSource[]);
  const noteTerms = new Set(versions.flatMap(({ body, description }) => terms(`${body} ${description}`)));
  const sharesTermWith = (text: string) => terms(text).some((term) => noteTerms.has(term));
  const repeats = repeatTest(versions);
  const isRepeatedIn = (text: string) => repeats(new Set(terms(text)));
  const runs = new Set(bodies.flatMap(runsOfTerms));
  const isQuotedIn = (text: string) => {
    const found = terms(text);
    return (
      runsOfTerms(text).some((run) => runs.has(run)) || (found.length > 1 && found.every((term) => noteTerms.has(term)))
    );
  };

  store.run('DELETE FROM versions WHERE note = ?', [note.id]);
  store.run('DELETE FROM notes WHERE id = ?', [note.id]);
  addTombstone(store, tombstoneId ?? note.id, note.name, bodies, sources);
  const formerIds = store
    .all<{ id: string }>('SELECT id FROM former_ids WHERE note = ?', [note.id])
    .map(({ id }) => id);
  store.run('DELETE FROM former_ids WHERE note = ?', [note.id]);
  const tests = {
    sharesTermWith,
    isRepeatedIn,
    isQuotedIn,
    isCleared: (quote: string) => cleared?.has(quote) === true,
  };
  const erased = { id: note.id, formerIds, name: note.name, sources, ...tests };
  redactEpisodes(store, isRepeatedIn, suspects);
  return { ...erased, similarNotes: eraseTraces(store, erased, suspects) };
}

function runsOfTerms(text: string): string[] {
  const found = terms(text);
  return found.slice(QUOTED_TERMS - 1).map((_, at) => found.slice(at, at + QUOTED_TERMS).join(' '));
}

/**
 * Removes the note's words from other notes' cues, and deletes the withdrawn versions that repeat it, since nobody can
 * see those to forget them. Returns the names of the visible notes that repeat it.
 */
function eraseTraces(
  store: Store,
  { sources, sharesTermWith, isRepeatedIn }: Omit<ErasedNote, 'similarNotes'>,
  suspects: string[] | undefined,
): string[] {
  const [among, params] = amongVersions(suspects);
  type Row = Record<'id' | 'name' | 'text' | 'cues', string> & Record<'withdrawn' | 'sameSource', number>;
  const rows = store.all<Row>(
    `SELECT versions.id, name, description || ' ' || body AS text, cues, withdrawn_by IS NOT NULL AS withdrawn,
       EXISTS (SELECT 1 FROM json_each(sources) WHERE value ->> 'conversation' IN (SELECT value FROM json_each(?))) AS sameSource
     FROM versions JOIN notes ON notes.id = versions.note WHERE ${among}`,
    [JSON.stringify(sources.map((source) => source.conversation)), ...params],
  );
  const echoes = new Set<string>();
  for (const { id, name, text, cues, withdrawn, sameSource } of rows) {
    if (isRepeatedIn(text)) {
      if (withdrawn) eraseVersion(store, id, nameHash(name));
      else echoes.add(name);
    }
    // Notes from the same conversations took their cues from the same turns.
    if (sameSource ? sharesTermWith(cues) : isRepeatedIn(cues)) {
      const kept = words(cues).filter((word) => !sharesTermWith(word));
      store.run('UPDATE versions SET cues = ? WHERE id = ?', [kept.join(' '), id]);
    }
  }
  store.run('DELETE FROM notes WHERE version IS NULL AND NOT EXISTS (SELECT 1 FROM versions WHERE note = notes.id)');
  return [...echoes];
}

/** Deletes one version, and records its id so that sync cannot bring it back. `hash` is the `nameHash` of its note. */
export function eraseVersion(store: Store, id: string, hash: string): void {
  store.run('DELETE FROM versions WHERE id = ?', [id]);
  store.run('INSERT OR IGNORE INTO erased_versions VALUES (?, ?)', [id, hash]);
}

/** Erases what the walker told of a conversation that is being deleted, unless a fork has the same turns. */
export function eraseEpisodesFrom(store: Store, conversation: string): ErasedNote[] {
  const rows = store.all<{ id: string; note: string; name: string }>(
    `SELECT versions.id, note, name FROM versions JOIN notes ON notes.id = note WHERE kind = 'episode' AND said IN (
       SELECT key FROM messages AS own WHERE conversation = ?1
       AND NOT EXISTS (SELECT 1 FROM messages WHERE key = own.key AND conversation != ?1))`,
    [conversation],
  );
  for (const { id, note, name } of rows) {
    eraseVersion(store, id, nameHash(name));
    refreshCurrentVersion(store, note);
    store.run('DELETE FROM notes WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM versions WHERE note = ?1)', [note]);
  }
  const erased = new Map(rows.map(({ note, name }) => [note, name]));
  const never = () => false;
  return Array.from(erased, ([id, name]) => ({
    id,
    name,
    sources: [],
    similarNotes: [],
    isRepeatedIn: never,
    isCleared: () => true,
    isQuotedIn: never,
    sharesTermWith: never,
  }));
}
