import { contradicts, positionOf, rivalsOf, type Position } from '../notes/contradiction';
import { handleOf } from '../notes/note-text';
import type { Hit } from '../protocol/recall';
import { Corpus, hitOf, type IndexedStore } from '../ranking/corpus';
import type { LexicalIndex } from '../ranking/lexical/lexical-index';
import { searchTerms } from '../ranking/search-terms';
import { BoundedMap } from '../system/bounded-map';
import { concernDifferentPackages } from './amendments';
import type { RecallCandidate } from './select-notes';

/** How many notes of a store are examined for each: the closest to its words, and the closest to its tools' rivals. */
const SIMILAR_NOTES = 24;
/** These two keep a crowd of look-alike notes from filling the block, or from delaying it. */
const MAX_LATER_NOTES = 2;
const MAX_ROUNDS = 3;
const CACHED_NOTES = 5000;
const COMMON_TERM_NOTES = 10_000;

const LATER_BODIES = `SELECT json_group_array(json_array(notes.id, body)) AS json
  FROM json_each(?) AS wanted CROSS JOIN notes ON notes.id = wanted.value CROSS JOIN versions ON versions.id = version
  WHERE date > ?`;

/** What a search for one note's later notes found, and how many puts the index had seen. */
interface Search {
  body: string;
  ids: string[];
  puts: number;
}

const positions = new BoundedMap<Position>(CACHED_NOTES);
/** By the version of the note that was searched for. */
const searches = new WeakMap<LexicalIndex, BoundedMap<Search>>();

function cachedPosition(body: string): Position {
  const position = positions.get(body) ?? positionOf(body);
  if (!positions.has(body)) positions.set(body, position);
  return position;
}

/**
 * Marks each candidate that a later note contradicts, and adds those notes as weak candidates. They need share no word
 * with the prompt, so the stores are searched for each note that may be given.
 */
export async function withLaterNotes(
  stores: readonly IndexedStore[],
  candidates: readonly RecallCandidate[],
  resolveHit: (hit: Hit) => Promise<Hit>,
): Promise<RecallCandidate[]> {
  const all = [...candidates];
  const laterIds = new Map<string, string[]>();
  let waiting = candidates.flatMap(({ note, origin }) => (origin === 'weak' || note.kind === 'episode' ? [] : note));
  for (let round = 0; round < MAX_ROUNDS && waiting.length > 0; round++) {
    const corpus = new Corpus(stores);
    const notes = [...new Map(waiting.map((note) => [note.id, note])).values()].filter(({ id }) => !laterIds.has(id));
    const found = await Promise.all(notes.map((note) => findLaterNotes(corpus, note, resolveHit)));
    notes.forEach(({ id }, at) => laterIds.set(id, found[at]?.map((other) => other.id) ?? []));
    waiting = found.flat();
    for (const note of waiting) {
      if (!all.some((known) => known.note.id === note.id))
        all.push({ note, origin: 'weak', because: 'it contradicts an earlier note' });
    }
  }
  return all.map((candidate) => {
    const contradictedBy = laterIds.get(candidate.note.id);
    return contradictedBy?.length ? { ...candidate, note: { ...candidate.note, contradictedBy } } : candidate;
  });
}

/** Notes in order, each after the later ones that contradict it, so that those are the last to be cut. */
export async function afterLaterNotes(
  stores: readonly IndexedStore[],
  notes: readonly Hit[],
  resolveHit: (hit: Hit) => Promise<Hit>,
): Promise<Hit[]> {
  const candidates = notes.map((note): RecallCandidate => ({ note, origin: 'relevant', because: '' }));
  const all = (await withLaterNotes(stores, candidates, resolveHit)).map(({ note }) => note);
  const withLater = (note: Hit): Hit[] => [
    ...all.filter(({ id }) => note.contradictedBy?.includes(id)).flatMap(withLater),
    note,
  ];
  return [...new Set(all.flatMap(withLater))];
}

async function findLaterNotes(corpus: Corpus, note: Hit, resolveHit: (hit: Hit) => Promise<Hit>): Promise<Hit[]> {
  const suspects = corpus.stores.flatMap((store) =>
    suspectsIn(corpus, store, note).flatMap((id) => hitOf(store.indexed, id, 0)),
  );
  const here = await Promise.all(suspects.map(resolveHit));
  return here.filter((other) => canReplace(other, note) && disagrees(other.body, note)).slice(0, MAX_LATER_NOTES);
}

const disagrees = (body: string, note: Hit) => contradicts(cachedPosition(body), cachedPosition(note.body));

/**
 * The ids of a store's later notes that disagree with a note. Every prompt asks this of every standing note, so a search
 * is repeated only when a note that it found has gone, or one that was filed since disagrees.
 */
function suspectsIn(corpus: Corpus, { indexed, index }: Corpus['stores'][number], note: Hit): string[] {
  function disagreeing(ids: string[]): string[] {
    if (ids.length === 0) return [];
    const [row] = indexed.store.all<{ json: string }>(LATER_BODIES, [JSON.stringify([...new Set(ids)]), note.date]);
    const later = JSON.parse(row?.json ?? '[]') as [id: string, body: string][];
    return later.flatMap(([id, body]) => (id !== note.id && disagrees(body, note) ? id : []));
  }
  function search(): string[] {
    const queries = [note.body, rivalsOf(cachedPosition(note.body)).join(' ')].filter(Boolean).map(searchTerms);
    const closest = (terms: Set<string>) => index.score({ terms: corpus.rarities(tellingTerms(corpus, terms)) });
    return disagreeing(queries.flatMap((terms) => closest(terms).best(SIMILAR_NOTES)));
  }
  const stillHolds = ({ body, ids, puts }: Search) =>
    body === note.body &&
    index.puts - puts <= SIMILAR_NOTES &&
    ids.every((id) => index.versionOf(id) !== undefined) &&
    disagreeing(index.putSince(puts)).length === 0;

  const known = searches.get(index) ?? new BoundedMap<Search>(CACHED_NOTES);
  const last = known.get(note.version);
  const ids = last && stillHolds(last) ? last.ids : search();
  searches.set(index, known.set(note.version, { body: note.body, ids, puts: index.puts }));
  return ids;
}

/** In a large store the commonest terms take most of a search's time, and hardly change its order. */
function tellingTerms(corpus: Corpus, terms: Set<string>): string[] {
  const telling = [...terms].filter((term) => corpus.frequency(term) <= COMMON_TERM_NOTES);
  // A term that only the note itself has finds no other.
  return telling.some((term) => corpus.frequency(term) > 1) ? telling : [...terms];
}

/** A result reports one run, and another project's or an unmerged branch's note does not hold here. */
function canReplace(other: Hit, note: Hit): boolean {
  if (other.date <= note.date || other.kind === 'result' || other.unmerged) return false;
  if (other.project && other.project.id !== note.project?.id) return false;
  const isOverridden = other.scope === 'user' && handleOf(other.name) === handleOf(note.name);
  return !isOverridden && !concernDifferentPackages(note, other);
}
