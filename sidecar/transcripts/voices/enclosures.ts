/** Finds what a message sets apart with a clear start and end: fences, tags, quotations and indented blocks. */
import { LIST_ITEM, type MessageLine } from './lines';
import { ANNOUNCES_RULES, OTHER_AUTHOR } from './wording';

/** Part of a message that the person did not type. */
export interface ForeignStretch {
  start: number;
  end: number;
  voice: 'pasted' | 'program';
}

const FENCE = /^(`{3,}|~{3,}|"{3}|'{3})(.*)$/;
const FENCE_AFTER_WORDS = /(?:^|[\s:])(`{3,}|"{3})[\w-]{0,20}$/;
const OPENING_TAG = /^<([a-z][\w:.-]{0,60})(?:\s[^<>]{0,600})?>/i;
const PASTE_TAG =
  /paste|quote|clipboard|^(?:issue|ticket|e?mail|doc|document|article|readme|text|logs?|error|output|code|pre|details|html|div|p|b|i|em|strong|span|a|ul|table|form|button|svg|script|style)$/i;
const CLOSING_QUOTE: Partial<Record<string, string>> = { '"': '"', '“': '”', '„': '“', '«': '»', '「': '」' };
const SHORTEST_QUOTED_SENTENCE = 16;
const INDENTED = /^(?: {2}|\t)/;
const QUOTATION =
  /"[^"]*"|“[^“”]*”|«[^«»]*»|「[^「」]*」|‘[^‘]{20,}?[.!?]’|```.+?```|(?<!\S)`\p{Lu}\p{Ll}+ [^`]{15,}[.!]`|(?<=: )'.{20,}'|<([a-z][\w-]{0,40})>.{20,2000}?<\/\1>/gu;

/** "House rules:" announces the person's own, and "their rules:" does not. */
export const announcesOwnRules = (text: string) => ANNOUNCES_RULES.test(text) && !OTHER_AUTHOR.test(text);

/** The enclosures that take up whole lines. */
export function enclosedLines(lines: readonly MessageLine[]): ForeignStretch[] {
  const found: ForeignStretch[] = [];
  const neverClosed = new Set<string>();
  /** The first line from `from` on that holds the closing mark. Each mark that is missing is looked for once. */
  const lineWith = (mark: string, from: number) => {
    for (let at = from; at < lines.length && !neverClosed.has(mark); at++) if (lines[at]?.raw.includes(mark)) return at;
    neverClosed.add(mark);
    return undefined;
  };
  let underOwnWords = false;

  for (let at = 0, line; (line = lines[at]); at++) {
    const { raw, text } = line;
    const tag = OPENING_TAG.exec(text)?.[1];
    const fence = FENCE.exec(text);
    const lateFence = fence ? null : FENCE_AFTER_WORDS.exec(text);
    const quote = CLOSING_QUOTE[text.charAt(0)];
    let { start } = line;
    let last: number | undefined;
    if (fence?.[1] && !fence[2]?.includes(fence[1])) last = fenceEnd(lines, at, fence[1]);
    else if (lateFence?.[1] && raw.indexOf(lateFence[1]) === raw.lastIndexOf(lateFence[1])) {
      start += raw.indexOf(lateFence[1]);
      last = fenceEnd(lines, at, lateFence[1]);
    } else if (tag) last = elementEnd(lines, at, tag, lineWith);
    else if (text.startsWith('>')) last = at;
    else if (quote && !text.includes(quote, 1)) last = quotationEnd(lines, at, quote, lineWith);
    else if (INDENTED.test(raw) && !underOwnWords) {
      const goesOn = found.at(-1)?.end === lines[at - 1]?.end && at > 0;
      if (goesOn || !LIST_ITEM.test(text)) last = at;
    }

    if (last === undefined) {
      // A list's items and the person's own rules may go on in indented lines.
      if (!INDENTED.test(raw) || !underOwnWords) underOwnWords = LIST_ITEM.test(text) || announcesOwnRules(text);
      continue;
    }
    const closing = lines[last] ?? line;
    const afterTag = tag ? wordsAfterTag(closing.raw, tag) : 0;
    found.push({ start, end: closing.end - afterTag, voice: tag && !PASTE_TAG.test(tag) ? 'program' : 'pasted' });
    at = last;
  }
  return found;
}

type FindLine = (mark: string, from: number) => number | undefined;

/** A pasted text may hold fences of its own, which name a language. A fence that is never closed runs to the end. */
function fenceEnd(lines: readonly MessageLine[], opening: number, mark: string): number {
  let depth = 1;
  for (let at = opening + 1, line; (line = lines[at]); at++) {
    if (line.text.startsWith(mark) && /^\w+$/.test(line.text.slice(mark.length))) depth++;
    else if ((line.text.startsWith(mark) || line.text.endsWith(mark) || line.text === '``') && --depth === 0) return at;
  }
  return lines.length - 1;
}

/** A tag with a line to itself opens an element even if its end was cut off. Any other that is not closed is a mention. */
function elementEnd(lines: readonly MessageLine[], opening: number, tag: string, lineWith: FindLine) {
  const text = lines[opening]?.text ?? '';
  const alone = OPENING_TAG.exec(text)?.[0] === text;
  if (alone && text.endsWith('/>')) return opening;
  // An id in the closing tag is there so that the content cannot close the element itself.
  const id = / id="[^"]{1,40}"/.exec(text)?.[0];
  const last = (id && lineWith(`</${tag}${id}`, opening)) || lineWith(`</${tag}`, opening);
  if (last === undefined) return alone ? lines.length - 1 : undefined;
  return last === opening && !text.endsWith('>') ? undefined : last;
}

/** How many characters, with the line break, follow the closing tag on its line. */
function wordsAfterTag(raw: string, tag: string): number {
  const closing = raw.lastIndexOf(`</${tag}`);
  const rest = closing < 0 ? '' : raw.slice(raw.indexOf('>', closing) + 1);
  return rest.trim() ? rest.length + 1 : 0;
}

/** The quoted text may use the same marks, so the quotation ends with the first line that ends in one. */
function quotationEnd(lines: readonly MessageLine[], opening: number, mark: string, lineWith: FindLine) {
  let at = lineWith(mark, opening + 1);
  while (at !== undefined && !lines[at]?.text.endsWith(mark)) at = lineWith(mark, at + 1);
  return at ?? lines.length - 1;
}

/** Quoted sentences within a line. A quoted name or label belongs to the sentence around it. */
export function quotedSentences({ raw, start }: MessageLine): ForeignStretch[] {
  return Array.from(raw.slice(0, 8000).matchAll(QUOTATION)).flatMap(({ 0: quoted, index }) => {
    const before = raw.slice(Math.max(0, index - 120), index).trim();
    const setApart =
      /^[`<]|[.!?。](?:\s|.$)/.test(quoted) || /(?:^|[:：.?!])$/.test(before) || OTHER_AUTHOR.test(before);
    if (quoted.length < SHORTEST_QUOTED_SENTENCE || !setApart || announcesOwnRules(before)) return [];
    return { start: start + index, end: start + index + quoted.length, voice: 'pasted' as const };
  });
}
