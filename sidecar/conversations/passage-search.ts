import type { ConversationExcerpt } from '../protocol/agents';
import { terms, termsOfWord, words } from '../text/words';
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
  matched: string[];
}

/**
 * The search that agents use: messages ranked by the query's terms, weighted by rarity, and then by date. It excludes
 * private conversations and the turns that forks share with them. There is no index, as the text is large and rarely
 * searched. The user's own substring search is in `history/`.
 */
export async function searchConversations(
  { catalogue, ledger }: { catalogue: Catalogue; ledger: Ledger },
  query: string,
  limit: number,
  signal?: AbortSignal,
): Promise<ConversationExcerpt[]> {
  const queryTerms = new Set(terms(query));
  const candidates = new Map<string, Candidate>();
  const messagesWithTerm = new Map<string, number>();
  let messages = 0;

  for (const conversation of queryTerms.size > 0 ? catalogue.all() : []) {
    signal?.throwIfAborted();
    const { key, id, source, lastAt } = conversation;
    const label = { id, source, title: titleOf(conversation) };
    const stored = conversation.private ? undefined : await catalogue.text?.read(key);
    for (const { key: message, role, text, at: date = lastAt } of stored?.values() ?? []) {
      // A fork repeats its parent's messages.
      if (role === 'tool' || candidates.has(message)) continue;
      messages++;
      const matched = [...new Set(terms(text).filter((term) => queryTerms.has(term)))];
      if (matched.length > 0) candidates.set(message, { conversation: label, role, date, text, key, message, matched });
      for (const term of matched) messagesWithTerm.set(term, (messagesWithTerm.get(term) ?? 0) + 1);
    }
  }

  const rarity = (term: string) => Math.log(1 + messages / (messagesWithTerm.get(term) ?? 1));
  const scoreOf = ({ matched, text }: Candidate) =>
    matched.reduce((sum, term) => sum + rarity(term), 0) / Math.max(1, Math.sqrt(text.length / LONG_MESSAGE_CHARS));
  const ranked = [...candidates.values()]
    .map((candidate) => ({ candidate, score: scoreOf(candidate) }))
    .sort((a, b) => b.score - a.score || Date.parse(b.candidate.date) - Date.parse(a.candidate.date));

  const chosen: Candidate[] = [];
  for (const { candidate } of ranked) {
    if (chosen.length === limit) break;
    const atLimit = chosen.filter(({ key }) => key === candidate.key).length === PASSAGES_PER_CONVERSATION;
    if (!atLimit && !ledger.privateMessageKeys(candidate.key).has(candidate.message)) chosen.push(candidate);
  }
  return chosen.map(({ conversation, role, date, text, matched }) => {
    const [rarest = ''] = matched.toSorted((a, b) => rarity(b) - rarity(a));
    return { conversation, role, date, text: excerptAround(text, rarest) };
  });
}

function excerptAround(text: string, term: string): string {
  if (text.length <= PASSAGE_CHARS) return text;
  const word = words(text).find((one) => termsOfWord(one).includes(term)) ?? '';
  const start = Math.max(0, Math.min(text.indexOf(word) - LEAD_CHARS, text.length - PASSAGE_CHARS));
  const end = start + PASSAGE_CHARS;
  return `${start > 0 ? '…' : ''}${text.slice(start, end).toWellFormed()}${end < text.length ? '…' : ''}`;
}
