import { contradicts, positionOf, rivalsOf, type Position } from '../notes/contradiction';
import { handleOf } from '../notes/note-text';
import type { Hit } from '../protocol/recall';
import { Corpus, hitOf, type IndexedStore } from '../ranking/corpus';
import { searchTerms } from '../ranking/search-terms';
import { BoundedMap } from '../system/bounded-map';
import { concernDifferentPackages } from './amendments';
import type { RecallCandidate } from './select-notes';

/** How many notes of a store are examined for each: the closest to its words, and the closest to its tools' rivals. */
const SIMILAR_NOTES = 24;
/** These two keep a crowd of look-alike notes from filling the block, or from delaying it. */
const MAX_LATER_NOTES = 2;
const MAX_ROUNDS = 3;
const CACHED_POSITIONS = 5000;

const LATER_BODIES = `SELECT json_group_array(json_array(notes.id, body)) AS json
  FROM json_each(?) AS wanted CROSS JOIN notes ON notes.id = wanted.value CROSS JOIN versions ON versions.id = version
  WHERE date > ?`;

const positions = new BoundedMap<Position>(CACHED_POSITIONS);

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
  const position = cachedPosition(note.body);
  const disagrees = (body: string) => contradicts(cachedPosition(body), position);
  const queries = [note.body, rivalsOf(position).join(' ')].filter(Boolean).map(searchTerms);
  const suspects = corpus.stores.flatMap(({ indexed, index }) => {
    const ids = new Set(queries.flatMap((terms) => index.score({ terms: corpus.rarities(terms) }).best(SIMILAR_NOTES)));
    const [row] = indexed.store.all<{ json: string }>(LATER_BODIES, [JSON.stringify([...ids]), note.date]);
    const later = JSON.parse(row?.json ?? '[]') as [id: string, body: string][];
    return later.flatMap(([id, body]) => (id !== note.id && disagrees(body) ? hitOf(indexed, id, 0) : []));
  });
  const here = await Promise.all(suspects.map(resolveHit));
  return here.filter((other) => canReplace(other, note) && disagrees(other.body)).slice(0, MAX_LATER_NOTES);
}

/** A result reports one run, and another project's or an unmerged branch's note does not hold here. */
function canReplace(other: Hit, note: Hit): boolean {
  if (other.date <= note.date || other.kind === 'result' || other.unmerged) return false;
  if (other.project && other.project.id !== note.project?.id) return false;
  const isOverridden = other.scope === 'user' && handleOf(other.name) === handleOf(note.name);
  return !isOverridden && !concernDifferentPackages(note, other);
}
