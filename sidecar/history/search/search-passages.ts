import type { Conversation } from '../../conversations/catalogue';
import { titleOf } from '../../conversations/titles';
import { messagesIn } from '../../conversations/conversation-text';
import type { Memory } from '../../memory/memory';
import type { Forgotten } from '../../notes/forgotten';
import type { ConversationExcerpt } from '../../protocol/agents';
import { timeSlicer } from '../../system/time-slices';
import type { Message } from '../../transcripts/transcript';
import { isProgramPrompt, type Span, spansOf, type Voice } from '../../transcripts/voice';
import { parseQuery } from './query';
import { rankConversations } from './rank-conversations';
import type { TextMatcher } from './text-matcher';

const PASSAGE_CHARS = 600;
const LEAD_CHARS = 150;
const PASSAGES_PER_CONVERSATION = 3;
/** A longer message counts for less, since a paste holds many words by chance. */
const LONG_MESSAGE_CHARS = 1000;
const LENGTH_PENALTY = 0.25;
/** A conversation's further passages are given only if they have this share of the score of its best. */
const MIN_SHARE_OF_BEST = 0.25;

interface Passage extends Span {
  message: Message;
  score: number;
}

/**
 * The search that agents use: the best passages of the best conversations. It excludes private conversations and the
 * turns that forks share with them, and sentences that give away a forgotten note.
 */
export async function searchPassages(
  memory: Memory,
  forgotten: Forgotten,
  typed: string,
  limit: number,
  signal?: AbortSignal,
): Promise<ConversationExcerpt[]> {
  const { catalogue, ledger } = memory;
  const query = parseQuery(typed, { alwaysQuestion: true });
  const { keys, matcher } = await rankConversations(memory, forgotten, query, signal);
  const pause = timeSlicer(signal);
  const excerpts: ConversationExcerpt[] = [];
  const seen = new Set<string>();
  for (const key of keys) {
    await pause();
    const conversation = catalogue.get(key);
    if (!conversation || conversation.private) continue;
    const title = titleOf(conversation);
    const file = catalogue.text?.rawSync(key) ?? '';
    if (!matcher.mayHavePhrases('', file)) continue;
    const hidden = ledger.privateMessageKeys(key);
    const messages = [...messagesIn(file).values()].filter((one) => one.role !== 'tool' && !hidden.has(one.key));
    // A fork repeats its parent's messages.
    const passages = bestPassages(
      conversation,
      messages.filter((one) => !seen.has(one.key)),
      matcher,
      forgotten,
    );
    for (const message of messages) seen.add(message.key);
    for (const { message, voice, text } of passages) {
      const { id, source, lastAt } = conversation;
      const sources = [{ conversation: id, messages: [message.id] }];
      const shown = forgotten.hideIn(text, sources);
      excerpts.push({
        conversation: { id, source, title: forgotten.hideIn(title, sources) },
        role: message.role === 'user' ? 'user' : 'assistant',
        voice,
        date: message.at ?? lastAt,
        text: excerptAt(shown, matcher.find(shown)?.at ?? 0),
      });
    }
    if (excerpts.length >= limit) break;
  }
  return excerpts.slice(0, limit);
}

/** None unless the passages, between them, have every phrase. */
function bestPassages(
  { id }: Conversation,
  messages: Message[],
  matcher: TextMatcher,
  forgotten: Forgotten,
): Passage[] {
  const passages = messages
    .filter(({ text }) => matcher.score(text) > 0)
    .flatMap((message) =>
      passagesOf(message).map(({ voice, text }) => {
        // A passage that matches only by forgotten words would confirm them.
        const kept = forgotten.hideIn(text, [{ conversation: id, messages: [message.id] }], '');
        const score = matcher.score(kept) / Math.max(1, (text.length / LONG_MESSAGE_CHARS) ** LENGTH_PENALTY);
        return { message, voice, text, kept, score };
      }),
    )
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
  if (!matcher.hasPhrases(passages.map(({ kept }) => kept))) return [];
  const minScore = (passages[0]?.score ?? 0) * MIN_SHARE_OF_BEST;
  return passages.filter(({ score }) => score >= minScore).slice(0, PASSAGES_PER_CONVERSATION);
}

/**
 * One passage for each voice, so that a paste is never quoted as the person's words. An answer comes with its
 * question, and a host's wrapper is left out.
 */
function passagesOf(message: Message): Span[] {
  if (message.role !== 'user' || isProgramPrompt(message)) return spansOf(message);
  const spans = spansOf(message);
  const voices = [...new Set(spans.map(({ voice }) => voice))].filter(
    (one) => one !== 'program' && one !== 'assistant',
  );
  const textIn = (wanted: Voice) =>
    spans.flatMap(({ voice, text }) => (voice === wanted || voice === 'assistant' ? text.trim() : [])).join('\n');
  return voices.map((voice) => ({ voice, text: textIn(voice) }));
}

function excerptAt(text: string, at: number): string {
  if (text.length <= PASSAGE_CHARS) return text;
  const start = Math.max(0, Math.min(at - LEAD_CHARS, text.length - PASSAGE_CHARS));
  const end = start + PASSAGE_CHARS;
  return `${start > 0 ? '…' : ''}${text.slice(start, end).toWellFormed()}${end < text.length ? '…' : ''}`;
}
