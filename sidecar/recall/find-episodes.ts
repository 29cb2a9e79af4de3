import { latestWork } from '../notes/episode-storage';
import { checkedOutBranch } from '../projects/checked-out-branch';
import type { Hit } from '../protocol/recall';
import { MAX_EPISODES } from '../ranking/episode-gate';
import type { Ranker } from '../ranking/ranker';
import { asksForRecap } from '../text/recap-request';
import type { CandidateSearch } from './find-candidates';
import type { RecallCandidate } from './select-notes';

/**
 * The episodes that a block might hold: the latest work on this branch if the prompt asks for it, then those that pass
 * the gate, then, at the start of a conversation, the latest work in brief.
 */
export async function findEpisodes(
  ranker: Ranker,
  { stores, memory, worktree, queries, starting }: CandidateSearch,
): Promise<RecallCandidate[]> {
  const asked = asksForRecap(queries[0]?.text ?? '');
  const latest =
    memory && (asked || starting)
      ? latestWork(memory.store, worktree?.checkout && checkedOutBranch(worktree.checkout), asked ? MAX_EPISODES : 1)
      : [];
  const handoff = latest.map((note): RecallCandidate => {
    const hit: Hit = { ...note, scope: 'project', score: 0, handoff: true, brief: !asked || undefined };
    return { note: hit, origin: 'handoff', because: 'it is the latest work on this branch' };
  });
  const ranked = (await Promise.all(queries.map(({ text }) => ranker.searchEpisodes(stores, text)))).flat();
  const gated = ranked.map(({ relevant, because, ...note }): RecallCandidate => ({
    note,
    origin: relevant ? 'relevant' : 'weak',
    because,
  }));
  return asked ? [...handoff, ...gated] : [...gated, ...handoff];
}
