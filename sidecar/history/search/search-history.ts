import type { Conversation } from '../../conversations/catalogue';
import { conversationInfo } from '../../conversations/conversation-info';
import { titleOf } from '../../conversations/titles';
import { latestMessageAt, messagesIn } from '../../conversations/conversation-text';
import { searchedText } from '../../conversations/search-index/indexed-words';
import type { Memory } from '../../memory/memory';
import type { Forgotten } from '../../notes/forgotten';
import type { FoundConversation } from '../../protocol/history';
import { timeSlicer } from '../../system/time-slices';
import type { Message } from '../../transcripts/transcript';
import { parseQuery } from './query';
import { rankConversations } from './rank-conversations';
import type { TextMatcher } from './text-matcher';

const LEAD_CHARS = 20;
const EXCERPT_CHARS = 160;

/** The user's search, which includes private conversations. Only the files of those that it lists are read. */
export async function searchHistory(
  memory: Memory,
  forgotten: Forgotten,
  typed: string,
  limit: number,
  signal?: AbortSignal,
): Promise<{ conversations: FoundConversation[]; more: boolean }> {
  const { catalogue, ledger } = memory;
  const query = parseQuery(typed);
  const { keys, matcher } = await rankConversations(memory, forgotten, query, signal);
  const pause = timeSlicer(signal);
  const conversations: FoundConversation[] = [];
  for (const key of keys) {
    await pause();
    const conversation = catalogue.get(key);
    if (!conversation) continue;
    const file = catalogue.text?.rawSync(key) ?? '';
    const textOf = (message: Message) =>
      forgotten.hideIn(searchedText(message), [{ conversation: conversation.id, messages: [message.id] }]);
    if (query.phrases.length > 0 && !hasPhrases(conversation, file, matcher, textOf)) continue;
    if (conversations.length === limit) return { conversations, more: true };
    const info = conversationInfo(conversation, ledger.owed().has(key));
    conversations.push({ ...info, ...bestExcerpt(file, matcher, textOf) });
  }
  return { conversations, more: false };
}

type TextOf = (message: Message) => string;

function hasPhrases(conversation: Conversation, file: string, matcher: TextMatcher, textOf: TextOf): boolean {
  const title = titleOf(conversation);
  if (!matcher.mayHavePhrases(title, file)) return false;
  const holding = [...messagesIn(file).values()].filter((message) => matcher.hasAnyPhrase(searchedText(message)));
  return matcher.hasPhrases([title, ...holding.map(textOf)]);
}

/** From the first of the messages that match best. A line is parsed only if it may be better than those before it. */
function bestExcerpt(file: string, matcher: TextMatcher, textOf: TextOf) {
  const lines = file.split('\n');
  let best = { score: 0, message: '', text: '' };
  for (let at = 0; at < lines.length && best.score < matcher.bestScore; at++) {
    const message = matcher.upperBound(lines[at] ?? '') > best.score && latestMessageAt(lines, at);
    if (!message) continue;
    const text = textOf(message);
    const score = matcher.score(text);
    if (score > best.score) best = { score, message: message.id, text };
  }
  const found = matcher.find(best.text);
  return found && { message: best.message, excerpt: excerptAt(best.text, found.at), match: oneLine(found.text) };
}

const oneLine = (text: string) => text.replace(/\s+/g, ' ').toWellFormed();

function excerptAt(text: string, at: number): string {
  const lead = text.slice(Math.max(0, at - LEAD_CHARS), at);
  const opening = at > LEAD_CHARS ? `…${lead.replace(/^\S*\s/, '')}` : lead;
  return oneLine(opening + text.slice(at, at + EXCERPT_CHARS) + (at + EXCERPT_CHARS < text.length ? '…' : ''));
}
