import { posix } from 'node:path';
import type { Memory } from '../../memory/memory';
import type { Note } from '../../protocol/notes';
import { specificTerms } from '../../ranking/common-words';
import { gateEpisodes } from '../../ranking/episode-gate';
import type { Setback } from './setbacks';
import type { WorkTurn } from './work-turn';

/** Work that has stood for longer than this was no dead end, even if its bug comes back. */
const RECENT_MS = 60 * 86_400_000;
const MIN_NAMED_TERMS = 2;
/** What an episode must reach, among the words of the whole turn, when the person's own do not name it. */
const MIN_SIMILARITY_UNNAMED = 0.25;

/**
 * The episode of another conversation that a turn reverts or reports broken. Calling good work a dead end misleads
 * more than missing one does, so a doubtful match is none.
 */
export function findFaultedEpisode(
  memory: Memory,
  { turn, outcome, reason }: Setback & { turn: WorkTurn },
  conversationId?: string,
): Note | undefined {
  const named = specificTerms(reason);
  const touched = new Set(turn.edited.map((file) => posix.basename(file)));
  const candidates = [reason, `${reason}\n${turn.closing}`].flatMap((text) => gateEpisodes([memory], text));
  return candidates.find(({ files, body, cues, score, sources, date: doneAt }) => {
    const ageMs = Date.parse(turn.messages[0]?.at ?? '') - Date.parse(doneAt);
    if (files.length === 0 || sources[0]?.conversation === conversationId || ageMs < 0 || ageMs > RECENT_MS)
      return false;
    if (touched.size > 0 && !files.some((file) => touched.has(posix.basename(file)))) return false;
    const known = specificTerms(touched.size > 0 ? `${body} ${cues}` : body);
    const shared = [...named].filter((term) => known.has(term)).length;
    return (
      (shared >= MIN_NAMED_TERMS && shared >= named.size / 3) ||
      (outcome === 'reverted' && score >= MIN_SIMILARITY_UNNAMED)
    );
  });
}
