/** One sentence of a message, without its Markdown. */
export interface Sentence {
  text: string;
  /** Counts up through a message. A list belongs to the paragraph that introduces it. */
  paragraph: number;
  /** The bullet or number of the list item that it is part of. */
  item?: string;
}

/** Nobody types a longer sentence. The bound also keeps the cost of every later pattern constant. */
const LONGEST_SENTENCE_CHARS = 900;
const LONGEST_LINE_CHARS = 6000;
const MOST_LINES = 4000;

/** Stands where a fenced block was, so that a reader can tell that a paste has ended. */
export const FENCED = '```';

const FENCE = /^\s{0,8}(?:```|~~~)/;
const ONE_LINE_FENCE = /^\s{0,8}```.+```\s*$/;
const ITEM = /^(?:[-*•+]|(\d{1,2}|[a-dA-D])[.)]) /;
const HEADING = /^#{1,6} /;
const EMPHASIS =
  /\*(?:\*|(?<![\w*`]\*)(?=\w)|(?<=[a-z]\*)(?=[ ,]))|(?:[\u2600-\u27bf]|[\ud83c-\ud83e][\udc00-\udfff])\ufe0f? ?/g;
const LINK = /\[([^[\]]{1,80})\]\([^()\s]{1,200}\)/g;
const MENTION = /@(?<=^@| @)(?=[\w/-]{1,200}\.\w|[\w-]{1,60}\/[\w-]{0,60}\/)/g;
const SENTENCE_END = /[.!?]['")]? |[。！？]|`/g;
const ABBREVIATION = /(?:\b(?:e\.g|i\.e|vs|etc|cf|approx)|\.\.)$/i;
const MACHINE_LINE = new RegExp(
  [
    /^[>|$➜{}<]/,
    /^(?:diff --git|@@|\+\+\+|---|===|___|\/\/|\/\*)/,
    /^\[?\d{2,4}[-:]\d\d[-:]\d\d/,
    /^\[?(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL|FAIL(?:ED)?|Traceback|npm (?:ERR|WARN))\b/,
    /^(?:\w*(?:Error|Exception|Warning)|error|warning|fatal|hint)(?:\[\w+\])?: /,
    /^(?:at \S+ \(|File "|\S+:\d+[: ])/,
  ]
    .map(({ source }) => source)
    .join('|'),
);

/** A message's lines, with each fenced block cut down to the line `FENCED`. */
export function linesOf(text: string): string[] {
  const lines: string[] = [];
  let fenced = false;
  for (const line of text.split(/\\?\r?\n/, MOST_LINES)) {
    const short = line.slice(0, LONGEST_LINE_CHARS);
    if (FENCE.test(short)) {
      if (!fenced) lines.push(FENCED);
      if (!ONE_LINE_FENCE.test(short)) fenced = !fenced;
    } else if (!fenced) lines.push(short);
  }
  return lines;
}

/** Whether a line is code, a log, a table or a quotation. */
export function isMachineLine(line: string): boolean {
  const text = line.trim();
  const indented = /^(?: {4}|\t)/.test(line) && !ITEM.test(text);
  return text !== '' && (text === FENCED || indented || MACHINE_LINE.test(text) || /[{};]/.test(text.slice(-1)));
}

export function sentencesOf(lines: string[]): Sentence[] {
  const sentences: Sentence[] = [];
  let paragraph = 0;
  for (const line of unwrapped(lines)) {
    const marker = ITEM.exec(line);
    const item = marker ? (marker[1] ?? '-') : undefined;
    if (!marker) paragraph += 1;
    for (const text of split(plain(line.slice(marker?.[0].length ?? 0)))) {
      if (text.length <= LONGEST_SENTENCE_CHARS) sentences.push({ text, paragraph, item });
    }
  }
  return sentences;
}

/** The lines of prose, with those that an editor wrapped in mid-sentence joined again. */
function unwrapped(lines: string[]): string[] {
  const joined: string[] = [];
  let open = false;
  for (const raw of lines) {
    const line = isMachineLine(raw) ? '' : raw.trim();
    const last = joined.at(-1) ?? '';
    const continues = open && /^[a-z]/.test(line) && !ITEM.test(line) && last.length < LONGEST_LINE_CHARS;
    if (continues) joined[joined.length - 1] = `${last} ${line}`;
    else if (line !== '') joined.push(line);
    open = line.length >= 65 && line.length <= 120 && /[\w,]$/.test(line);
  }
  return joined;
}

function plain(line: string): string {
  const text = line
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .replaceAll('’', "'")
    .replace(EMPHASIS, '')
    .replace(LINK, '$1');
  const bare = text
    .replace(MENTION, '')
    .replace(/\b(don|doesn|can)t\b/gi, "$1't")
    .trim();
  return HEADING.test(bare) ? `${bare.replace(HEADING, '').replace(/:$/, '')}:` : bare;
}

/** Cuts at full stops, but not inside a code span or a quotation that closes on the same line. */
function split(line: string): string[] {
  if (!/[.!?]['")]? |[。！？]/.test(line)) return line === '' ? [] : [line];
  const sentences: string[] = [];
  const lastTick = line.lastIndexOf('`');
  const masked = line.replace(/"[^"]{1,600}"|“[^“”]{1,600}”/g, (quoted) => quoted.replace(/[.!?](?= )/g, '_'));
  let start = 0;
  let inCode = false;
  for (const { 0: mark, index } of masked.matchAll(SENTENCE_END)) {
    if (mark === '`') inCode = !inCode && index < lastTick;
    else if (!inCode && !ABBREVIATION.test(line.slice(Math.max(0, index - 8), index))) {
      sentences.push(line.slice(start, index + mark.length).trim());
      start = index + mark.length;
    }
  }
  return [...sentences, line.slice(start).trim()].filter((text) => text !== '');
}
