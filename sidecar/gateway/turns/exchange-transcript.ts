import { TranscriptDraft } from '../../transcripts/draft';
import type { Transcript } from '../../transcripts/transcript';
import type { Reply, HistoryStep } from '../wire/wire-format';
import type { LoggedTurn } from './turn-log';

/** A request and its finished reply. */
export interface CompletedExchange {
  conversation: string;
  turn: LoggedTurn;
  /** What the user typed. Empty when the provider stores the prompt and the request has only a tool result. */
  words: string;
  /** Whether the prompt opens its conversation, as a script's only prompt does. */
  opening: boolean;
  /** The user's texts in the request that have a private tag, which the reply may repeat from. */
  privateTexts: string[];
  /** What the request holds after the prompt. */
  steps: readonly HistoryStep[];
  reply: Reply;
}

/**
 * The messages that one exchange adds to its conversation: the prompt, the latest tool results and the reply. Earlier
 * history was captured with its own exchange, or never completed.
 */
export function transcriptOf(
  exchange: CompletedExchange,
  cwd: string,
  shownTools: ReadonlySet<string>,
): Transcript | undefined {
  const { conversation, turn, words, opening, steps, reply } = exchange;
  const draft = new TranscriptDraft('gateway', shownTools);
  draft.cwd = cwd;
  for (const text of exchange.privateTexts) draft.learn(text);
  const now = new Date().toISOString();
  // Identity uses the date and not the time, so a script that repeats one request all day is walked once.
  const stamp = (id: string, at: string, ...what: string[]) => ({
    id,
    at,
    identity: [turn.prefix, turn.at.slice(0, 10), ...what],
  });
  draft.addMessage('user', words, { ...stamp(turn.id, turn.at), headless: opening ? 'unknown' : undefined });

  const results = steps
    .slice(steps.findLastIndex(({ role }) => role === 'assistant') + 1)
    .flatMap((step) => step.results ?? []);
  const calls = steps.flatMap((step) => step.calls ?? []);
  for (const { id, ok } of results) {
    const call = calls.findLast((one) => one.id === id);
    if (!call) continue;
    draft.addCall(call.name, call.input, stamp(id, now, id));
    draft.finishCall(id, ok);
  }
  const place = String(steps.length);
  draft.addMessage('assistant', reply.text, stamp(`${turn.id}.${reply.id ?? place}`, now, place, reply.text));
  for (const { id, name, input } of reply.calls) draft.addCall(name, input, stamp(id, now, id));
  draft.finishPendingCalls();
  draft.replying = reply.calls.length > 0;
  return draft.finish(conversation);
}
