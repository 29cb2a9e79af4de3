/** Cuts the person's own words into sentences, and tidies a sentence without changing what it says. */

import type { Message } from '../../transcripts/transcript';
import { spansOf, withoutBreakMarks } from '../../transcripts/voice';
import { anyOf } from './phrases';

export interface OwnSentence {
  text: string;
  /** Counts the lines of the person's own words, from 0. */
  line: number;
  isListItem: boolean;
}

/** Longer sentences are skipped, which also bounds the work of every pattern. */
const MAX_SENTENCE_CHARS = 400;
const MAX_SENTENCES_PER_MESSAGE = 120;

const LIST_MARKER = /^(?:[-*•]|\d{1,2}[.)])\s+/;
const QUOTATION = /`[^`]{0,200}`|"[^"]{0,300}"|“[^”]{0,300}”|「[^」]{0,200}」|(?<!\w)'[^']{1,200}'(?!\w)/g;
const SENTENCE_END = /(?<!\b(?:e\.g|i\.e|vs|etc)|\.)[.?!]{1,9}(?: |(?<=[a-z]{2}\.)(?=I ))|[。？！]/g;
const MISSING_APOSTROPHE = /\b(do|does|did|should|is|are|ca|wo|must)nt\b/gi;
const MISSING_LAST_APOSTROPHE = /(?<=^|[,.!] |\b(?:ok|okay|then|so|yes|actually|instead) )(?:lets|im)(?= )/gi;

const OPENERS = new RegExp(
  `^(?:${anyOf(`ok(?:ay)?, yes, yeah, yep, no(?=[,.!]| no\\b), nope, so, and, but, also, then, well, oh, hey, hi, btw, always(?= remember(?:,| that)),
    by the way, actually, please, pls, just, again, great, good(?=,), cool, thanks, right(?=,), i mean, anyway, ugh,
    important(?=:), note(?=:), however, honestly, basically, sorry, perfect(?=,)`)}\\b[\\s,.!:—–-]*){1,8}`,
  'i',
);
const POLITE_ORDER = /^(?:(?:can|could|would|will) you (?:please )?(?=always|never|stop )|can we please )(.*?)\??$/i;
const POLITE_BAN = /^can we (?:please )?not (.*?)\??$/i;
const FILE_MENTIONS = /^(?:@\S+ )+(?=\p{Lu})/u;
const TRAILING_REQUEST =
  /,? (?:so |and )?(?:can|could|would) you .*$|, (?:so )?please \w+ .*$|,? (?:please|thanks)\W*$/i;

export function ownSentences(message: Message): OwnSentence[] {
  return spansOf(message)
    .flatMap(({ voice, text }) => (voice === 'own' ? withoutBreakMarks(text).split('\n') : []))
    .map((line) => line.trim())
    .filter((line) => line !== '')
    .slice(0, MAX_SENTENCES_PER_MESSAGE)
    .flatMap((line, index) => {
      const plain = line
        .slice(0, MAX_SENTENCE_CHARS * 20)
        .replace(LIST_MARKER, '')
        .replace(/\s+/g, ' ')
        .replaceAll('’', "'")
        .replaceAll('**', '')
        .replace(MISSING_APOSTROPHE, "$1n't")
        .replace(MISSING_LAST_APOSTROPHE, (word) => `${word.slice(0, -1)}'${word.slice(-1)}`);
      return splitAfter(plain, SENTENCE_END).map((text) => ({ text, line: index, isListItem: LIST_MARKER.test(line) }));
    })
    .filter(({ text }) => text.length <= MAX_SENTENCE_CHARS)
    .slice(0, MAX_SENTENCES_PER_MESSAGE);
}

/** The text with the inside of each quotation and code span blanked, so that its words match nothing. */
export function maskQuotations(text: string): string {
  return text.replace(QUOTATION, (quoted) => `\`${'Q'.repeat(quoted.length - 2)}\``);
}

/** Cuts after each match that lies outside quotations. */
function splitAfter(text: string, boundary: RegExp): string[] {
  const ends = Array.from(maskQuotations(text).matchAll(boundary), (match) => match.index + match[0].length);
  return [0, ...ends].map((start, index) => text.slice(start, ends[index]).trim()).filter((part) => part !== '');
}

/** Drops the words that only lead in or out: "ok so", "could you", ", thanks". */
export function withoutPleasantries(sentence: string): string {
  const core = sentence
    .replace(FILE_MENTIONS, '')
    .replace(OPENERS, '')
    .replace(POLITE_BAN, "Let's not $1")
    .replace(POLITE_ORDER, '$1');
  return core.slice(0, TRAILING_REQUEST.exec(maskQuotations(core))?.index);
}

export function isQuestion(sentence: string): boolean {
  return /[?？]\W*$|^¿|^(?:why|how|what|which|is|are|does|did|do (?:we|you|i)|should|can|could|would)(?:n't)? /i.test(
    maskQuotations(sentence),
  );
}

/** Gives a text a capital and a full stop. A first word that looks like code keeps its case. */
export function asSentence(text: string): string {
  const bare = text.replace(/[\s.!,;]+$/, '');
  const capitalised = bare.replace(/^\p{Ll}(?=[\p{Ll}']*(?:[ ,]|$))/u, (letter) => letter.toUpperCase());
  return /[。！\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]$/u.test(capitalised) ? capitalised : `${capitalised}.`;
}
