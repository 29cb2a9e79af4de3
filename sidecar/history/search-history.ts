import { conversationInfo, titleOf } from '../conversations/catalogue';
import { messagesIn } from '../conversations/conversation-text';
import type { Memory } from '../memory/memory';
import type { FoundConversation } from '../protocol/history';
import type { Message } from '../transcripts/transcript';
import { isProgramPrompt, spansOf } from '../transcripts/voice';

const FILES_AT_ONCE = 8;
const LEAD_CHARS = 20;
const EXCERPT_CHARS = 160;

/** One word or phrase of a query. `inText` matches a message's text, and `inJson` its words in the unparsed file. */
interface SearchTerm {
  inText: RegExp;
  inJson: RegExp[];
}

const escapeRegExp = (text: string) => text.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&');

/** Matches the words in order, in any case, with accents composed or decomposed. */
function pattern(escape: (word: string) => string, words: string[]): RegExp {
  const either = (word: string) => [...new Set([word.normalize('NFC'), word.normalize('NFD')])].map(escape).join('|');
  return new RegExp(words.map((word) => `(?:${either(word)})`).join('\\s+'), 'i');
}

function parseQuery(query: string): SearchTerm[] {
  return [...query.matchAll(/"([^"]*)"|\S+/g)].flatMap(([whole, phrase = whole]) => {
    const words = phrase.split(/\s+/).filter(Boolean);
    const inJson = words.map((word) => pattern((one) => escapeRegExp(JSON.stringify(one).slice(1, -1)), [word]));
    return words.length > 0 ? { inText: pattern(escapeRegExp, words), inJson } : [];
  });
}

/** A host's wrapper is the same in every conversation, so it is not searched. */
function searchedText(message: Message): string {
  const { text, call, voices } = message;
  if (call) return [call.command ?? '', ...(call.paths ?? [])].join(' ');
  if (!voices || isProgramPrompt(message)) return text;
  return spansOf(message)
    .map((span) => (span.voice === 'program' ? '' : span.text))
    .join('');
}

/**
 * The user's search, which matches substrings so that it works while typing. It keeps no index: each file is scanned
 * whole, and parsed only if it contains every word.
 */
export async function searchHistory(
  { catalogue, ledger }: Memory,
  query: string,
  limit: number,
  signal?: AbortSignal,
): Promise<{ conversations: FoundConversation[]; more: boolean }> {
  const terms = parseQuery(query);
  const all = terms.length > 0 ? catalogue.all().reverse() : [];
  const found: FoundConversation[] = [];
  for (let start = 0; start < all.length && found.length <= limit; start += FILES_AT_ONCE) {
    signal?.throwIfAborted();
    const batch = all.slice(start, start + FILES_AT_ONCE);
    const files = await Promise.all(batch.map(async ({ key }) => (await catalogue.text?.raw(key)) ?? ''));
    for (const [index, conversation] of batch.entries()) {
      const file = files[index] ?? '';
      const needed = terms.filter(({ inText }) => !inText.test(titleOf(conversation)));
      if (!needed.every(({ inJson }) => inJson.every((word) => word.test(file)))) continue;
      const messages = [...messagesIn(file).values()].map((message) => {
        const text = searchedText(message);
        return { id: message.id, text, matched: terms.filter(({ inText }) => inText.test(text)) };
      });
      if (!needed.every((one) => messages.some(({ matched }) => matched.includes(one)))) continue;
      const [best] = messages.sort((a, b) => b.matched.length - a.matched.length);
      const match = best?.matched[0] && { message: best.id, excerpt: excerptOf(best.text, best.matched[0].inText) };
      found.push({ ...conversationInfo(conversation, ledger.owed().has(conversation.key)), ...match });
    }
  }
  return { conversations: found.slice(0, limit), more: found.length > limit };
}

function excerptOf(text: string, word: RegExp): string {
  const at = text.search(word);
  const lead = text.slice(Math.max(0, at - LEAD_CHARS), at);
  const opening = at > LEAD_CHARS ? `…${lead.replace(/^\S*\s/, '')}` : lead;
  const rest = text.slice(at, at + EXCERPT_CHARS) + (at + EXCERPT_CHARS < text.length ? '…' : '');
  return (opening + rest).replace(/\s+/g, ' ').toWellFormed();
}
