import type { Memory } from '../memory/memory';
import { estimateTokens } from '../models/token-estimates';
import type { ReplayedTurn } from '../protocol/verify';
import { selectNotes } from '../recall/select-notes';
import { isShortPrompt, replyAsQuery } from '../recall/short-prompts';
import type { Ranker } from '../ranking/ranker';
import { findCandidates } from '../recall/find-candidates';
import { withinBytes } from '../recall/block-builder';
import { standingNotes } from '../recall/standing-notes';
import { stripInjected } from '../transcripts/strip-injected';
import { withoutWrappers } from '../transcripts/voice';
import type { Message } from '../transcripts/transcript';
import type { HistorySample } from './split-history';
import { giveWay } from '../system/time-slices';

export interface ReplayOptions {
  memory: Memory;
  ranker: Ranker;
  budgetBytes: number;
  /** The keys of messages already distilled or replayed. A forked or resumed conversation repeats them. */
  seen: Set<string>;
  /** True if every distilled conversation has dates, so that notes newer than a prompt can be withheld from it. */
  dated: boolean;
  signal: AbortSignal;
}

/** A replayed turn with its original reply, for the judge. */
export type TurnWithReply = ReplayedTurn & { reply: string };

/** Runs recall for each prompt as in a live conversation: standing notes first, and each note once. */
export async function replayConversation(
  { memory, ranker, budgetBytes, seen, dated, signal }: ReplayOptions,
  { file, transcript: { id, messages, compacted } }: HistorySample,
): Promise<TurnWithReply[]> {
  const rows: TurnWithReply[] = [];
  const starts = messages.flatMap(({ role }, at) => (role === 'user' ? at : []));
  const repliesIn = (from = 0, to?: number) => messages.slice(from, to).filter(({ role }) => role === 'assistant');
  let given: Set<string> | undefined;

  for (const [index, at] of starts.entries()) {
    const { key, text: prompt, at: askedAt }: Partial<Message> = messages[at] ?? {};
    if (at >= compacted && (starts[index - 1] ?? at) < compacted) given = undefined;
    if (key === undefined || prompt === undefined || seen.has(key)) continue;
    seen.add(key);
    await giveWay();
    signal.throwIfAborted();

    const startedAt = performance.now();
    const query = withoutWrappers(prompt);
    const lastReply = isShortPrompt(query) ? repliesIn(0, at).at(-1)?.text : undefined;
    const texts = lastReply ? [query, replyAsQuery(lastReply)] : [query];
    const { candidates } = await findCandidates(ranker, {
      stores: [memory],
      queries: texts.map((text) => ({ text, retriever: 'bm25' })),
      standing: given ? [] : standingNotes([memory], 'all'),
    });
    const had = (given ??= new Set());
    const past = candidates.filter(({ note }) => !dated || askedAt === undefined || note.date <= askedAt);
    const selection = selectNotes(past, withinBytes(budgetBytes), (note) => (had.has(note.id) ? 'given' : undefined));
    const latencyMs = Math.round((performance.now() - startedAt) * 100) / 100;
    for (const { note } of selection.selected) had.add(note.id);

    const { block } = selection;
    const withBlock = block === '' ? prompt : `${block}\n\n${prompt}`;
    rows.push({
      conversation: id,
      file,
      turn: index + 1,
      prompt,
      notes: selection.selected.map(({ note }) => note.name),
      matched: selection.selected.filter(({ origin }) => origin === 'relevant').length,
      block,
      tokensWithout: estimateTokens(prompt),
      tokensWith: estimateTokens(withBlock),
      latencyMs,
      clean: Buffer.byteLength(block) <= budgetBytes && stripInjected(withBlock) === stripInjected(prompt),
      reply: repliesIn(at, starts[index + 1])
        .map(({ text }) => text)
        .join('\n\n'),
    });
  }
  return rows;
}
