import type { Retriever } from '../protocol/kinds';
import type { Hit, Recalled } from '../protocol/recall';
import { choose, type Candidate, type Choice } from './choosing';
import type { Query, Ranker } from './ranker';
import type { Shelf } from './ranking';

export interface Search {
  shelves: readonly Shelf[];
  /** Each is gated by itself, so that a long reply does not drown a short prompt. */
  queries: readonly Query[];
  standing?: readonly Hit[];
  /** Gives a note as it stands where the prompt was made. */
  asHere?: (hit: Hit) => Promise<Hit>;
}

export interface Gathered {
  candidates: Candidate[];
  retriever?: Retriever;
  fallback?: string;
}

/** Finds all that a recall may give: the standing notes, then each query's candidates, best first. */
export async function gather(ranker: Ranker, { shelves, queries, standing = [], asHere }: Search): Promise<Gathered> {
  const rankings = await Promise.all(queries.map((query) => ranker.judge(shelves, query)));
  const found: Candidate[] = [
    ...standing.map((note): Candidate => {
      return { note, claim: 'standing', because: note.pinned ? 'it is pinned' : `it is a ${note.kind} for any task` };
    }),
    ...rankings
      .flatMap(({ hits }) => hits)
      .map(({ relevant, because, ...note }): Candidate => ({ note, claim: relevant ? 'relevant' : 'weak', because })),
  ];
  const candidates = asHere
    ? await Promise.all(found.map(async (one) => ({ ...one, note: await asHere(one.note) })))
    : found;
  return { candidates, retriever: rankings[0]?.retriever, fallback: rankings[0]?.fallback };
}

export function recalledOf({ block, given }: Choice): Recalled {
  return { outcome: block === '' ? 'nothing' : 'found', block, notes: given.map(({ note }) => note) };
}

/** The block of the notes that pass the gate for one query, with no conversation and no worktree to check them in. */
export async function recall(
  ranker: Ranker,
  shelves: readonly Shelf[],
  query: Query,
  budgetBytes: number,
): Promise<Recalled> {
  return recalledOf(choose((await gather(ranker, { shelves, queries: [query] })).candidates, budgetBytes));
}
