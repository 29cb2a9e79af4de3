import type { Conversation, DatedMessage } from '../conversations/catalogue';
import { isRecallOf } from '../recall/log/conversation-filter';
import type { RecallLog } from '../recall/log/recall-log';
import type { ShownTurn } from '../protocol/history';
import { withoutWrappers } from '../transcripts/voice';

const COMPARED_CHARS = 200;
/** A hook fires just before or just after the agent dates its prompt. */
const SLACK_MS = 2000;

/** The logged recalls that returned notes or failed, by the index of the turn that each was for. */
export function recallsByTurn(
  log: RecallLog,
  conversation: Conversation,
  turns: DatedMessage[][],
): Map<number, ShownTurn['recalls']> {
  const records = log.read(Infinity, isRecallOf(conversation), conversation.id);
  const prompts = turns.map(([first], index) => ({
    index,
    opening: first?.role === 'user' ? withoutWrappers(first.text).slice(0, COMPARED_CHARS) : undefined,
    atMs: Date.parse(first?.at ?? ''),
  }));
  const byTurn = new Map<number, ShownTurn['recalls']>();
  for (const { id, at, conversation: ref, event, query, notes, shadow, failure } of records.reverse()) {
    if (notes.length === 0 && !failure) continue;
    const atMs = Date.parse(at);
    // No agent tells a hook which message it is for, so match by the prompt's text, and then by time.
    const [sameText] = prompts
      .filter(({ opening }) => opening !== undefined && query.trimStart().startsWith(opening))
      .sort((a, b) => Math.abs(a.atMs - atMs) - Math.abs(b.atMs - atMs));
    const isDuringTurn = event === 'action' || ref?.subagent !== undefined;
    const prompt = isDuringTurn
      ? prompts.findLast((one) => one.atMs <= atMs)
      : (sameText ?? prompts.find((one) => one.atMs >= atMs - SLACK_MS));
    if (prompt) byTurn.set(prompt.index, [...(byTurn.get(prompt.index) ?? []), { id, event, notes, shadow, failure }]);
  }
  return byTurn;
}
