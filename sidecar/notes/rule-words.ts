import { shorten } from '../text/shorten';
import { terms } from '../text/words';
import type { Message } from '../transcripts/transcript';
import { spansOf } from '../transcripts/voice';
import { countShared } from './same-subject';

const QUOTE_CHARS = 320;
const SENTENCE_END = /(?<=[.!?])\s+|(?<=[。！？])|\n+/;

/**
 * The words of the person's that come closest to a rule, and their message. Pasted text and a program's never count.
 * Where none shares a term with it, as when the rule was filed in another language, their first words are taken.
 */
export function findRuleWords<M extends Pick<Message, 'role' | 'text' | 'voices'>>(
  messages: readonly M[],
  rule: string,
) {
  const wanted = new Set(terms(rule));
  const passages = messages.flatMap((message) =>
    spansOf(message).flatMap(({ voice, text }) => {
      const sentences = voice === 'own' || voice === 'approved' ? text.split(SENTENCE_END) : [];
      return sentences.flatMap((sentence, at) =>
        sentence.trim() === ''
          ? []
          : { message, text, sentences, at, shared: countShared(wanted, new Set(terms(sentence))) },
      );
    }),
  );
  const [best] = passages.sort((a, b) => b.shared - a.shared);
  if (!best) return undefined;
  const isCut = best.text.length > QUOTE_CHARS && best.at > 0;
  const words = isCut ? `… ${best.sentences.slice(best.at).join(' ')}` : best.text;
  return { message: best.message, words: shorten(words.replace(/\s+/g, ' ').trim(), QUOTE_CHARS) };
}
