import type { Forgotten } from '../notes/forgotten';
import type { ConversationExcerpt } from '../protocol/agents';
import { terms, termsOfWord, words } from '../text/words';
import type { Message } from '../transcripts/transcript';
import { isProgramPrompt, type Span, spansOf, type Voice } from '../transcripts/voice';
import { titleOf, type Catalogue } from './catalogue';
import type { Ledger } from './ledger';

const PASSAGE_CHARS = 600;
const LEAD_CHARS = 150;
const PASSAGES_PER_CONVERSATION = 3;
/** A longer message counts for less, since a paste holds many words by chance. */
const LONG_MESSAGE_CHARS = 1000;

interface Candidate extends ConversationExcerpt {
  key: string;
  message: string;
  messageId: string;
  matched: string[];
}

/**
 * The search that agents use: messages ranked by the query's terms, weighted by rarity, and then by date. It excludes
 * private conversations and the turns that forks share with them, and sentences that give away a forgotten note.
 * There is no index, as the text is large and rarely searched. The user's own search is in `history/`.
 */
export async function searchConversations(
  { catalogue, ledger }: { catalogue: Catalogue; ledger: Ledger },
  forgotten: Forgotten,
  query: string,
  limit: number,
  signal?: AbortSignal,
): Promise<ConversationExcerpt[]> {
  const queryTerms = new Set(terms(query));
  const matchesIn = (text: string) => [...new Set(terms(text).filter((term) => queryTerms.has(term)))];
  const candidates: Candidate[] = [];
  const messagesWithTerm = new Map<string, number>();
  const seen = new Set<string>();

  for (const conversation of queryTerms.size > 0 ? catalogue.all() : []) {
    signal?.throwIfAborted();
    const { key, id, source, lastAt } = conversation;
    const label = { id, source, title: titleOf(conversation) };
    const stored = conversation.private ? undefined : await catalogue.text?.read(key);
    for (const message of stored?.values() ?? []) {
      const { role, at: date = lastAt } = message;
      // A fork repeats its parent's messages.
      if (role === 'tool' || seen.has(message.key)) continue;
      seen.add(message.key);
      const inMessage = matchesIn(message.text);
      for (const term of inMessage) messagesWithTerm.set(term, (messagesWithTerm.get(term) ?? 0) + 1);
      for (const { voice, text } of inMessage.length > 0 ? passagesOf(message) : []) {
        const matched = text === message.text ? inMessage : matchesIn(text);
        if (matched.length > 0)
          candidates.push({
            conversation: label,
            role,
            voice,
            date,
            text,
            key,
            message: message.key,
            messageId: message.id,
            matched,
          });
      }
    }
  }

  const rarity = (term: string) => Math.log(1 + seen.size / (messagesWithTerm.get(term) ?? 1));
  const scoreOf = ({ matched, text }: Candidate) =>
    matched.reduce((sum, term) => sum + rarity(term), 0) / Math.max(1, Math.sqrt(text.length / LONG_MESSAGE_CHARS));
  const ranked = candidates
    .map((candidate) => ({ candidate, score: scoreOf(candidate) }))
    .sort((a, b) => b.score - a.score || Date.parse(b.candidate.date) - Date.parse(a.candidate.date));

  const chosen: Candidate[] = [];
  for (const { candidate } of ranked) {
    if (chosen.length === limit) break;
    const atLimit = chosen.filter(({ key }) => key === candidate.key).length === PASSAGES_PER_CONVERSATION;
    if (atLimit || ledger.privateMessageKeys(candidate.key).has(candidate.message)) continue;
    const { conversation, messageId } = candidate;
    const sources = [{ conversation: conversation.id, messages: [messageId] }];
    // A passage that matches only by forgotten words would confirm them.
    const matched = matchesIn(forgotten.hideIn(candidate.text, sources, ''));
    if (matched.length === 0) continue;
    const title = forgotten.hideIn(conversation.title, sources);
    const text = forgotten.hideIn(candidate.text, sources);
    chosen.push({ ...candidate, conversation: { ...conversation, title }, text, matched });
  }
  return chosen.map(({ conversation, role, voice, date, text, matched }) => {
    const [rarest = ''] = matched.toSorted((a, b) => rarity(b) - rarity(a));
    return { conversation, role, voice, date, text: excerptAround(text, rarest) };
  });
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

function excerptAround(text: string, term: string): string {
  if (text.length <= PASSAGE_CHARS) return text;
  const word = words(text).find((one) => termsOfWord(one).includes(term)) ?? '';
  const start = Math.max(0, Math.min(text.indexOf(word) - LEAD_CHARS, text.length - PASSAGE_CHARS));
  const end = start + PASSAGE_CHARS;
  return `${start > 0 ? '…' : ''}${text.slice(start, end).toWellFormed()}${end < text.length ? '…' : ''}`;
}
