import type { Retriever } from '../protocol/kinds';
import type { Hit, Recalled } from '../protocol/recall';
import { isSubjectOf } from './amendments';
import type { Candidate, Choice } from './choosing';
import type { Query, Ranker } from '../ranking/ranker';
import type { Shelf } from '../ranking/ranking';
import { appliesToAnyTask } from './standing';

export interface Search {
  shelves: readonly Shelf[];
  /** Each is gated by itself, so that a long reply does not drown a short prompt. */
  queries: readonly Query[];
  standing?: readonly Hit[];
  /** Whether the conversation is starting, so that any of the unindexed notes that are standing ones are due. */
  starting?: boolean;
  unindexed?: () => Promise<Hit[]>;
  /** Gives a note as it stands where the prompt was made. */
  asHere?: (hit: Hit) => Promise<Hit>;
}

export interface Gathered {
  candidates: Candidate[];
  retriever?: Retriever;
  fallback?: string;
}

/** Finds all that a recall may give: the standing notes, then each query's candidates, best first. */
export async function gather(ranker: Ranker, search: Search): Promise<Gathered> {
  const { shelves, queries, starting, asHere = (hit: Hit) => Promise.resolve(hit) } = search;
  const rankings = await Promise.all(queries.map((query) => ranker.judge(shelves, query)));
  const unindexed = (await search.unindexed?.()) ?? [];
  const standing = [
    ...(search.standing ?? []),
    ...unindexed.filter((note) => starting && (note.pinned || appliesToAnyTask(note))),
  ];
  const found: Candidate[] = [
    ...standing.map((note): Candidate => ({
      note,
      claim: 'standing',
      because: note.pinned ? 'it is pinned' : `it is a ${note.kind} for any task`,
    })),
    ...rankings
      .flatMap(({ hits }) => hits)
      .map(({ relevant, because, ...note }): Candidate => ({ note, claim: relevant ? 'relevant' : 'weak', because })),
    ...unindexed
      .filter((note) => queries.some(({ text }) => isSubjectOf(note, text)))
      .map((note): Candidate => ({
        note,
        claim: 'relevant',
        because: 'the query names its subject, and only an unmerged branch retired it',
      })),
  ];
  const candidates = await Promise.all(found.map(async (one) => ({ ...one, note: await asHere(one.note) })));
  // A rule from an unmerged branch is not yet a rule for every task here.
  const due = candidates.filter(({ claim, note }) => claim !== 'standing' || note.pinned || !note.unmerged);
  return { candidates: due, retriever: rankings[0]?.retriever, fallback: rankings[0]?.fallback };
}

export function recalledOf({ block, given }: Choice): Recalled {
  return { outcome: block === '' ? 'nothing' : 'found', block, notes: given.map(({ note }) => note) };
}
