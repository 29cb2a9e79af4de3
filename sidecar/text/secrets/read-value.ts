/** Finds where a value ends. A password may hold any symbol, so only whitespace or clear syntax ends one. */
import { type Found, lineBefore, matchAt, matchesOf } from './found';
import { readsAsWords, surprisesIn } from './randomness';

export interface WrittenValue extends Found {
  text: string;
  quoted: boolean;
  /** The start of what follows it. */
  after: string;
}

/** A closing quote is followed by what may follow a string: at most some closers, then a break or the next field. */
const QUOTED =
  /([bfru@]?(\\?["'`]|\*\*)|[“‘「])([^\n]{0,512}?)(?:(?<!\\)\2(?<=["'`*])|[”’」])(?=[,;.:?!)\]}>*/`|]{0,8}(?:$|[\s"'\u0080-\uffff]|\\[nr"\s]|<\/|\{"|(?<=[,;.])\w{3,40}[:=(])|&[a-z_]{2,40}=)/y;
const RUN = /[^\s，。；、）]{1,160}/y;
const REST_OF_RUN = /\S*/y;
/** The next field of a query or a connection string, a closing tag, or an escaped line break. */
const NEXT_FIELD =
  /[&;]([A-Za-z_]{2,40})(?: [A-Za-z]{2,20})?=|<\/[A-Za-z][a-z][\w:.-]{1,40}>(?![^\s<"'`.,)\\])|\\[nr](?=$|\\[nr]|[A-Z_]{4,40}=|["'][,;)\]}]*$)/g;
const CLOSING_QUOTE = /["'`](?=[,;.:)\]}*\\]|$)/g;
const MAX_CLOSERS = 4;
const CLOSERS = ',;.:)]}*\\"\'`';

/** Reads the value at `from`. `nameStart` is where its name begins, if it has one. */
export function readValue(text: string, from: number, nameStart = from): WrittenValue | undefined {
  const lead = lineBefore(text, nameStart, 200);
  const quoted = matchAt(QUOTED, text, from);
  const inQuotes = quoted && valueBetween(text, from + (quoted[1]?.length ?? 0), quoted[3]?.length ?? 0, true);
  if (inQuotes && (inQuotes.text.length >= 8 || isSyntax(inQuotes.after))) return inQuotes;

  const run = matchAt(RUN, text, from)?.[0];
  if (run === undefined) return undefined;
  let length = Math.min(nextFieldIn(run, /[?&;]$/.test(lead)), enclosingQuoteIn(run, lead));
  const shortest = Math.max(0, length - MAX_CLOSERS);
  while (length > shortest && CLOSERS.includes(run.charAt(length - 1)) && !closesOwnBracket(run, length)) length--;
  return length > 0 ? valueBetween(text, from, length, false) : undefined;
}

/** Closing marks, and then nothing, a tag, or the name of the next field. */
const SYNTAX_AFTER =
  /^(?:\\[nr]|[^A-Za-z\d]){0,8}?(?:$|<\/|[\u0080-\uffff]|(?<=[,;&."'`\]nr])([A-Za-z][a-z_]+|[A-Z_]{3,})(?:[\s"'\\:=(]|[A-Z][a-z]|$))/;

/**
 * All of a value that was judged a secret. If what follows it in its run is not syntax, then a symbol in the secret
 * only looked like its end, or it was longer than the part that is judged.
 */
export function wholeOf(text: string, { start, end, after }: WrittenValue): Found {
  return { start, end: isSyntax(after) ? end : end + (matchAt(REST_OF_RUN, text, end)?.[0].length ?? 0) };
}

function isSyntax(after: string): boolean {
  const syntax = SYNTAX_AFTER.exec(matchAt(REST_OF_RUN, after, 0)?.[0] ?? '');
  return syntax !== null && readsAsWords(syntax[1] ?? '');
}

function valueBetween(text: string, start: number, length: number, quoted: boolean): WrittenValue {
  const end = start + length;
  return { start, end, text: text.slice(start, end), quoted, after: text.slice(end, end + 120) };
}

function nextFieldIn(run: string, inList: boolean): number {
  for (const { 1: field, index } of matchesOf(NEXT_FIELD, run)) {
    // A query or a connection string would have escaped any other symbol in the value.
    const isEscaped = /^[\w%.+/=!~-]{4,}$/.test(run.slice(0, index)) && !/[#*^<{|]/.test(run);
    const isField = field === undefined ? index >= 4 : inList ? readsAsWords(field) : isEscaped && isPlainName(field);
    if (index > 0 && isField) return index;
  }
  return run.length;
}

const isPlainName = (field: string) => /^[A-Za-z][a-z]{3,}(?:[A-Z_][a-z]+)*$/.test(field) && surprisesIn(field) === 0;

/** Where a quote that was opened before the name closes, as in `["TOKEN=abc","DEBUG=1"]`. */
function enclosingQuoteIn(run: string, lead: string): number {
  for (const { 0: quote, index } of matchesOf(CLOSING_QUOTE, run)) {
    if (lead.split(quote).length % 2 === 0) return index;
  }
  return run.length;
}

function closesOwnBracket(run: string, length: number): boolean {
  const closer = run.charAt(length - 1);
  const opener = '([{'.charAt(')]}'.indexOf(closer));
  const count = (bracket: string) => run.slice(0, length).split(bracket).length;
  return opener !== '' && count(opener) >= count(closer);
}
