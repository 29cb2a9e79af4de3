import type { Worktree } from '../memory/worktree';
import type { Hit } from '../protocol/recall';
import { isSubjectOf } from './amendments';
import { withLaterNotes } from './later-notes';
import { findEpisodes } from './find-episodes';
import type { RecallCandidate } from './select-notes';
import type { Query } from '../ranking/query';
import type { Ranker, RetrieverUsed } from '../ranking/ranker';
import type { IndexedStore } from '../ranking/corpus';
import { appliesToAnyTask, scopedNotes } from './standing-notes';

/** Standing notes are examined up to this many bytes at least. A long one may be given by its description alone. */
const MIN_REACH_BYTES = 6144;

/** Where candidates come from. */
export interface NoteSources {
  stores: readonly IndexedStore[];
  /** The project's own store and the prompt's worktree, which say what the latest work is. */
  memory?: IndexedStore;
  worktree?: Worktree;
  /** Active notes that the stores' indexes lack. */
  unindexed?: () => Promise<Hit[]>;
  /** Resolves a hit to the version and warnings that apply in the prompt's worktree. */
  resolveHit?: (hit: Hit) => Promise<Hit>;
}

export interface CandidateSearch extends NoteSources {
  /** Each is gated separately, so that a long reply does not outweigh a short prompt. */
  queries: readonly Query[];
  standing?: readonly Hit[];
  /** True at the start of a conversation, when standing notes among the unindexed ones are included too. */
  starting?: boolean;
  /** The block's budget, if it is known. Standing notes that are far beyond it are not examined. */
  budgetBytes?: number;
}

export interface FoundCandidates extends Partial<RetrieverUsed> {
  candidates: RecallCandidate[];
}

/** Finds every note that the block might hold: the standing notes, then each query's gated hits, best first, the episodes, and notes for a briefing's spare room. */
export async function findCandidates(ranker: Ranker, search: CandidateSearch): Promise<FoundCandidates> {
  const { stores: shelves, queries, starting, resolveHit: asHere = (hit: Hit) => Promise.resolve(hit) } = search;
  const rankings = await Promise.all(queries.map((query) => ranker.searchAndGate(shelves, query)));
  const unindexed = (await search.unindexed?.()) ?? [];
  const standing = [
    ...(search.standing ?? []),
    ...unindexed.filter((note) => starting && (note.pinned || appliesToAnyTask(note))),
  ];
  const found: RecallCandidate[] = [
    ...standing.map((note): RecallCandidate => ({
      note,
      origin: 'standing',
      because: note.pinned ? 'it is pinned' : `it is a ${note.kind} for any task`,
    })),
    ...rankings
      .flatMap(({ hits }) => hits)
      .map(({ relevant, because, ...note }): RecallCandidate => ({
        note,
        origin: relevant ? 'relevant' : 'weak',
        because,
      })),
    ...unindexed
      .filter((note) => queries.some(({ text }) => isSubjectOf(note, text)))
      .map((note): RecallCandidate => ({
        note,
        origin: 'relevant',
        because: 'the query names its subject, and only an unmerged branch retired it',
      })),
    ...(await findEpisodes(ranker, search)),
    ...(starting && search.memory ? scopedNotes(search.memory) : []).map((note): RecallCandidate => ({
      note,
      origin: 'spare',
      because: 'the briefing had room for it',
    })),
  ];
  // Resolving hashes files and may run git, which is wasted on an episode that will not be given.
  const resolve = ({ note, origin }: RecallCandidate) =>
    note.kind === 'episode' && origin === 'weak' ? note : asHere(note);
  const candidates = await Promise.all(found.map(async (one) => ({ ...one, note: await resolve(one) })));
  // A rule from an unmerged branch is not a standing note in this worktree, unless it is pinned.
  const applicable = candidates.filter(
    ({ origin, note }) => (origin !== 'standing' && origin !== 'spare') || note.pinned || !note.unmerged,
  );
  // Later notes are looked up in the index, which no query may have loaded.
  if (standing.length > 0 || starting) await Promise.all(shelves.map(({ index }) => index.ready()));
  const { retriever, fallback, fallbackFix } = rankings[0] ?? {};
  return {
    candidates: await withLaterNotes(shelves, withinReach(applicable, search.budgetBytes), asHere),
    retriever,
    fallback,
    fallbackFix,
  };
}

/** Each note that may be given costs a search for later ones, so standing notes with no hope of a place become weak. */
function withinReach(candidates: RecallCandidate[], budgetBytes = Infinity): RecallCandidate[] {
  let leftBytes = Math.max(budgetBytes, MIN_REACH_BYTES);
  return candidates.map((candidate) => {
    const { origin, note } = candidate;
    if (origin !== 'standing' || note.pinned) return candidate;
    leftBytes -= note.name.length + Math.min(note.body.length, note.description.length);
    const because = "it did not fit in the standing notes' share of the budget";
    return leftBytes > 0 ? candidate : { note, origin: 'weak', because };
  });
}
