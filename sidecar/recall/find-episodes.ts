import { latestWork } from '../notes/episode-storage';
import { checkedOutBranch } from '../projects/checked-out-branch';
import type { Hit } from '../protocol/recall';
import { MAX_EPISODES } from '../ranking/episode-gate';
import type { Ranker } from '../ranking/ranker';
import { asksForRecap } from '../text/recap-request';
import type { CandidateSearch } from './find-candidates';
import type { RecallCandidate } from './select-notes';

/**
 * The episodes that a block might hold: the latest work if the prompt asks for it, then those that pass
 * the gate, then, at the start of a conversation, the latest work on this branch in brief.
 */
export async function findEpisodes(
  ranker: Ranker,
  { stores, memory, worktree, queries, starting }: CandidateSearch,
): Promise<RecallCandidate[]> {
  const asked = asksForRecap(queries[0]?.text ?? '');
  const branch = worktree?.checkout && checkedOutBranch(worktree.checkout);
  const here = memory && (asked || starting) ? latestWork(memory.store, branch, asked ? MAX_EPISODES : 1) : [];
  // Where all work is done on feature branches, the main one has none of its own.
  const elsewhere = memory && asked && here.length === 0 ? latestWork(memory.store, undefined, MAX_EPISODES) : [];
  const handoff = [...here, ...elsewhere].map((note): RecallCandidate => {
    const where = here.length > 0 ? 'this branch' : 'another branch';
    const hit: Hit = { ...note, scope: 'project', score: 0, handoff: where, brief: !asked || undefined };
    return { note: hit, origin: 'handoff', because: `it is the latest work on ${where}` };
  });
  const ranked = (await Promise.all(queries.map(({ text }) => ranker.searchEpisodes(stores, text)))).flat();
  const gated = ranked.map(({ relevant, because, ...note }): RecallCandidate => ({
    note,
    origin: relevant ? 'relevant' : 'weak',
    because,
  }));
  return asked ? [...handoff, ...gated] : [...gated, ...handoff];
}
