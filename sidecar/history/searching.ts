import { infoOf, titleOf } from '../conversations/catalogue';
import { messagesIn } from '../conversations/text';
import type { Memory } from '../memory/memory';
import type { FoundConversation } from '../protocol/history';
import type { Message } from '../transcripts/transcript';

const FILES_AT_ONCE = 8;
const LEAD_CHARS = 20;
const EXCERPT_CHARS = 160;

/** One word or phrase: as it is written, and its words as they stand in a stored line of JSON. */
interface Wanted {
  written: RegExp;
  stored: RegExp[];
}

const literal = (text: string) => text.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&');

/** Accents may be composed or not. */
function pattern(spell: (word: string) => string, words: string[]): RegExp {
  const either = (word: string) => [...new Set([word.normalize('NFC'), word.normalize('NFD')])].map(spell).join('|');
  return new RegExp(words.map((word) => `(?:${either(word)})`).join('\\s+'), 'i');
}

function wantedBy(query: string): Wanted[] {
  return [...query.matchAll(/"([^"]*)"|\S+/g)].flatMap(([whole, phrase = whole]) => {
    const words = phrase.split(/\s+/).filter(Boolean);
    const stored = words.map((word) => pattern((one) => literal(JSON.stringify(one).slice(1, -1)), [word]));
    return words.length > 0 ? { written: pattern(literal, words), stored } : [];
  });
}

const searchedText = ({ text, call }: Message) => (call ? [call.command ?? '', ...(call.paths ?? [])].join(' ') : text);

/**
 * The person's own search, which finds parts of words as they are typed. It keeps no index: a file is scanned whole, and
 * parsed only if it holds every word.
 */
export async function searchHistory(
  { catalogue, ledger }: Memory,
  query: string,
  limit: number,
  signal?: AbortSignal,
): Promise<{ conversations: FoundConversation[]; more: boolean }> {
  const wanted = wantedBy(query);
  const all = wanted.length > 0 ? catalogue.all().reverse() : [];
  const found: FoundConversation[] = [];
  for (let start = 0; start < all.length && found.length <= limit; start += FILES_AT_ONCE) {
    signal?.throwIfAborted();
    const batch = all.slice(start, start + FILES_AT_ONCE);
    const files = await Promise.all(batch.map(async ({ key }) => (await catalogue.text?.raw(key)) ?? ''));
    for (const [index, conversation] of batch.entries()) {
      const file = files[index] ?? '';
      const needed = wanted.filter(({ written }) => !written.test(titleOf(conversation)));
      if (!needed.every(({ stored }) => stored.every((word) => word.test(file)))) continue;
      const said = [...messagesIn(file).values()].map((message) => {
        const text = searchedText(message);
        return { id: message.id, text, holds: wanted.filter(({ written }) => written.test(text)) };
      });
      if (!needed.every((one) => said.some(({ holds }) => holds.includes(one)))) continue;
      const [best] = said.sort((a, b) => b.holds.length - a.holds.length);
      const match = best?.holds[0] && { message: best.id, excerpt: excerptOf(best.text, best.holds[0].written) };
      found.push({ ...infoOf(conversation, ledger.owed().has(conversation.key)), ...match });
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
