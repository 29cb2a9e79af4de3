import type { NoteSource } from '../protocol/notes';
import type { Store } from '../store/store';
import { eachInSlices } from '../system/time-slices';
import { terms } from '../text/words';
import { handleOf } from './note-text';
import { countShared } from './same-subject';

/** A text repeats a note when it has this share of the note's terms. */
const MIN_REPEATED_SHARE = 0.7;

export interface VersionToErase {
  body: string;
  description: string;
  sources: string;
}

export function versionsToErase(store: Store, noteId: string): VersionToErase[] {
  return store.all('SELECT body, description, sources FROM versions WHERE note = ? ORDER BY id', [noteId]);
}

/** Returns a test of whether a text, given by its terms, repeats most of any of these versions. */
export function repeatTest(versions: VersionToErase[]): (found: Set<string>) => boolean {
  const bodies = new Set(versions.map(({ body }) => body));
  const termSets = [...bodies].map((body) => [...new Set(terms(body))]).filter((set) => set.length > 0);
  return (found) => termSets.some((set) => countShared(set, found) >= set.length * MIN_REPEATED_SHARE);
}

const conversationsIn = (sources: string) =>
  (JSON.parse(sources) as NoteSource[]).map(({ conversation }) => conversation);

interface Search {
  /** For each note, keyed by the JSON of its versions: the ids of the versions that may hold a trace of it. */
  suspects: Map<string, string[]>;
  /** The versions that were written since the search began. */
  written: Set<string>;
  /** The ids of the quotes that repeat none of the notes. */
  cleared: Set<string>;
}

/** A text outside the store that may repeat a note. One with the same id never gains a word. */
export interface Quote {
  id: string;
  text: string;
}

/** What a search found for one note. */
export interface Traces {
  /** The ids of the versions to look at. */
  suspects: string[];
  cleared: ReadonlySet<string>;
}

/** Runs `work` with a set that gathers the ids of the versions that are written meanwhile. */
export async function watchingVersions<T>(store: Store, work: (written: Set<string>) => Promise<T>): Promise<T> {
  const written = new Set<string>();
  const stop = store.onCommit((changes) => {
    for (const [id] of changes.find(({ table }) => table === 'versions')?.rows ?? [])
      if (typeof id === 'string') written.add(id);
  });
  return work(written).finally(stop);
}

/** Erasing a note looks for its words in every other. This does that reading beforehand, outside the transaction. */
export class TraceFinder {
  private readonly searches = new Set<Search>();

  constructor(
    private readonly store: Store,
    private readonly quotes: () => Iterable<Quote>[] = () => [],
  ) {}

  /** Searches for these notes, then runs `erase`. No transaction there may add a version before it erases a note. */
  before<T>(names: readonly string[], erase: () => T | Promise<T>): Promise<T> {
    return watchingVersions(this.store, async (written) => {
      const search: Search = { suspects: new Map(), written, cleared: new Set() };
      try {
        if (names.length > 0) await this.findSuspects(names, search);
        this.searches.add(search);
        return await erase();
      } finally {
        this.searches.delete(search);
      }
    });
  }

  /** Undefined means that everything must be looked at: the note was not searched for, or has changed since. */
  tracesOf(versions: VersionToErase[]): Traces | undefined {
    for (const { suspects, written, cleared } of this.searches) {
      const found = suspects.get(JSON.stringify(versions));
      if (found) return { suspects: [...found, ...written], cleared };
    }
    return undefined;
  }

  private async findSuspects(names: readonly string[], { suspects, cleared }: Search): Promise<void> {
    const { store } = this;
    const notes: { repeats: ReturnType<typeof repeatTest>; conversations: Set<string>; ids: string[] }[] = [];
    await eachInSlices(names, (name) => {
      for (const { id } of store.all<{ id: string }>('SELECT id FROM notes WHERE handle = ?', [handleOf(name)])) {
        const versions = versionsToErase(store, id);
        const conversations = new Set(versions.flatMap(({ sources }) => conversationsIn(sources)));
        const ids: string[] = [];
        notes.push({ repeats: repeatTest(versions), conversations, ids });
        suspects.set(JSON.stringify(versions), ids);
      }
    });
    if (notes.length === 0) return;
    const rows = store.scan<Record<'id' | 'text' | 'sources', string>>(
      `SELECT id, description || ' ' || body || ' ' || cues AS text, sources FROM versions WHERE id > ? ORDER BY id`,
      ({ id }) => id,
    );
    await eachInSlices(rows, ({ id, text, sources }) => {
      const [found, from] = [new Set(terms(text)), conversationsIn(sources)];
      for (const { repeats, conversations, ids } of notes)
        if (repeats(found) || from.some((one) => conversations.has(one))) ids.push(id);
    });
    for (const quotes of this.quotes()) {
      await eachInSlices(quotes, ({ id, text }) => {
        const found = new Set(terms(text));
        if (!notes.some(({ repeats }) => repeats(found))) cleared.add(id);
      });
    }
  }
}

/** An SQL condition that keeps to some versions, or to none in particular, with its parameters. */
export function amongVersions(ids: string[] | undefined): [condition: string, params: string[]] {
  return ids ? ['versions.id IN (SELECT value FROM json_each(?))', [JSON.stringify(ids)]] : ['TRUE', []];
}
