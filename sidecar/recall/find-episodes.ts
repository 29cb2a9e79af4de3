import { latestWork } from '../notes/episode-storage';
import { checkedOutBranch } from '../projects/checked-out-branch';
import type { Hit } from '../protocol/recall';
import { MAX_EPISODES } from '../ranking/episode-gate';
import type { Ranker } from '../ranking/ranker';
import type { CandidateSearch } from './find-candidates';
import type { RecallCandidate } from './select-notes';

const ASKS_WHERE_WE_STOPPED = new RegExp(
  [
    'where (?:were|was) (?:we|I)\\b(?! \\w+ing\\b)',
    'where (?:did |had )?(?:we|I) (?:leave (?:off|it|things)|left (?:off|it|things)|stop(?:ped)?(?! \\w+ing\\b)|get to)',
    'what (?:were|was) (?:we|I) (?:last )?(?:doing|working on)|what did (?:we|I) do (?:last|yesterday)|catch me up',
    'wo waren wir|où en (?:étions|sommes)[- ]nous|on en était où|dónde (?:nos quedamos|estábamos|lo dejamos)|onde paramos',
    'на ч[её]м мы остановились|どこまで(?:やった|進んだ|でした)|前回の続き|(?:做|说|进行)到哪',
  ].join('|'),
  'i',
);
const ASKING_CHARS = 300;

/**
 * The episodes that a block might hold: the latest work on this branch if the prompt asks for it, then those that pass
 * the gate, then, at the start of a conversation, the latest work in brief.
 */
export async function findEpisodes(
  ranker: Ranker,
  { stores, memory, worktree, queries, starting }: CandidateSearch,
): Promise<RecallCandidate[]> {
  const asked = ASKS_WHERE_WE_STOPPED.test(queries[0]?.text.slice(0, ASKING_CHARS) ?? '');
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
