/** Reduces an assistant's Markdown to plain sentences. */

const FENCED = /^[ \t]*(```|~~~)[^]*?(?:^[ \t]*\1[ \t]*$|$(?![^]))/gm;
const HEADING = /^#+\s+(.*)$|^(?:\d+\.\s+)?\*\*([^*]+)\*\*:?$/;
const LABEL = /^\*\*([^*`]{1,30}?)(?::\*\*|\*\*:)\s*/;
const BULLET = /^(?:[-*+•]|\d+[.)])\s+/;
const NOT_PROSE = /^(?:[|>$]|[-=*_─]{3,}|<\/?\w)/;
const SENTENCE_END = /(?<=[^.\d][.!?]|\d[.!?])(?<!\b(?:e\.g|i\.e|vs|etc)\.)\s+(?![a-z])|(?<=[。！？])|\n+/;

export interface Sentence {
  text: string;
  /** The heading or label that it stands under. */
  heading: string;
  listed: boolean;
}

export function sentencesOf(text: string): string[] {
  return text
    .split(SENTENCE_END)
    .map((sentence) => sentence.trim())
    .filter(Boolean);
}

/** Emphasis, links and emoji are dropped. Text in backticks is kept as it is. */
export function withoutMarkup(text: string): string {
  return text
    .replace(/\[([^\][]{1,200})\]\([^()]{1,500}\)/g, '$1')
    .replace(/`[^`]*`|\*\*|[\p{Extended_Pictographic}✓✔✗]\uFE0F?/gu, (match) => (match.startsWith('`') ? match : ''))
    .replace(/\s+/g, ' ')
    .trim();
}

/** Code, tables and quotations are left out. */
export function readProse(markdown: string): Sentence[] {
  const sentences: Sentence[] = [];
  let heading = '';
  for (const raw of markdown.replace(FENCED, '').split('\n')) {
    const line = raw.trim();
    const title = HEADING.exec(line);
    if (title && !line.includes('`')) heading = withoutMarkup(title[1] ?? title[2] ?? '');
    if (title ?? NOT_PROSE.test(line)) continue;
    const listed = BULLET.test(line);
    const label = listed ? undefined : LABEL.exec(line);
    if (label) heading = label[1] ?? '';
    const plain = withoutMarkup(line.slice(label?.[0].length ?? 0).replace(BULLET, ''));
    for (const text of sentencesOf(plain)) sentences.push({ text, heading, listed });
  }
  return sentences;
}
