/** How much text on each side of a cut is searched for the end of a word. */
const NEARBY_CHARS = 60;
const LOOSE_END = /[\s,;:([{、，；：（「،]+$/;

/**
 * Cuts text to `limitChars`, ellipsis included, at the end of a word in any script. A word that would leave less than
 * half is itself cut, between two whole characters.
 */
export function shorten(text: string, limitChars: number): string {
  if (text.length <= limitChars) return text;
  const room = Math.max(0, limitChars - 1);
  const space = text.lastIndexOf(' ', room);
  const wordEnd = space > limitChars * 0.7 ? space : lastBoundary(text, room, 'word');
  const end = wordEnd >= room / 2 ? wordEnd : lastBoundary(text, room, 'grapheme');
  const from = Math.max(0, end - NEARBY_CHARS);
  return `${text.slice(0, from)}${text.slice(from, end).replace(LOOSE_END, '')}…`;
}

const segmenters: Partial<Record<'word' | 'grapheme', Intl.Segmenter>> = {};

/** Where the word or the character at `index` begins. */
function lastBoundary(text: string, index: number, granularity: 'word' | 'grapheme'): number {
  const from = Math.max(0, index - NEARBY_CHARS);
  const segmenter = (segmenters[granularity] ??= new Intl.Segmenter('en', { granularity }));
  const { index: start = 0 } = segmenter.segment(text.slice(from, index + NEARBY_CHARS)).containing(index - from) ?? {};
  // A word that began before the part that was searched has no boundary in it.
  return start === 0 && granularity === 'word' ? 0 : from + start;
}

/** The start of a text, as one line of `limitChars` at most. */
export function openingLine(text: string, limitChars: number): string {
  return shorten(text.replace(/[\s\p{Cc}]+/gu, ' ').trim(), limitChars);
}

/** Cuts the middle out of a long text, since the request usually comes before or after a long paste. */
export function cutMiddle(text: string, limitChars: number): string {
  if (text.length <= limitChars) return text;
  const mark = '\n[… cut …]\n';
  const half = Math.max(1, Math.floor((limitChars - mark.length) / 2));
  return `${text.slice(0, half)}${mark}${text.slice(-half)}`.toWellFormed();
}
