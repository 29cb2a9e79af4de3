/** Finds a secret that only stands near its name. Nothing ties the two together, so it must look the part. */
import { type Found, lineBefore, matchAt, matchesOf } from './found';
import type { SecretName } from './names';
import { isCode, isLocation, isPlaceholder } from './non-secrets';
import { isRandomKey, Randomness, randomnessOf } from './randomness';
import { readValue, wholeOf } from './read-value';

const REACH_CHARS = 100;
/** The rest of a sentence. A line that ends by opening something goes on in the next. */
const SENTENCE = /(?:[:=({[>|-][ \t]*\r?\n\s{0,40}(?:```\w*\n)?|(?![.?!] )[^\n]){0,100}/y;
/** Where a value may start: at a word, or inside a quote. */
const VALUE_START = /(?<=[\s：])[^\s]|(?<=[([,=:])["'`]|(?<=[A-Za-z]{2}[:=])[^\s"'`/]/g;
/** `Windows11` and `OAuth2Client` look made up, so they count only after words that hand a value over. */
const LABEL = /^[A-Z]{0,4}(?:[A-Z][a-z]{2,})+\d{1,3}(?:[A-Z][a-z]{2,})*$/;
const HANDED_OVER = /(?:\b(?:is|now|try|use|to)|[/:="'`]|^)\s*$/;
const SHORT_COMMIT = /^[\da-f]{7,12}$/;
const UUID = /^[\da-f]{8}-[\da-f]{4}-/;
/** Quick tests that pass over most words. */
const PASSWORD_CANDIDATE = /\S{7}/y;
const KEY_CANDIDATE = /(?=\S{7})\S{1,24}?[\dA-Z]/y;
/** Something random that these words introduce is public. */
const IDENTIFIER =
  /(?:\b|_)(?:commit|sha\d*|hash|digest|checksum|id|uuid|rev|revision|version|branch|tag|fingerprint|user|username|host|name|model|in|at|see|glob)\W{1,4}(?:is )?$/i;
/** Code, markup, or a package with its version. */
const SYNTAX = /^[-@#<]|^[A-Za-z_]+(?:[-.][a-z]+)*[=:(<[]|^[\w-]+@(?:v?\d+\.|latest|v\d)|\]\(|^\*\*|\*\*$|^\$\{|<\//;

/** The secrets in the rest of a name's sentence, from `from` on, and where the search ended. */
export function valuesAfter(text: string, name: SecretName, from: number): { found: Found[]; end: number } {
  if (!searchesNearby(name)) return { found: [], end: from };
  const candidate = name.kind === 'password' ? PASSWORD_CANDIDATE : KEY_CANDIDATE;
  const end = name.end + (matchAt(SENTENCE, text, name.end)?.[0].length ?? 0);
  const start = Math.max(from, name.end);
  const found: Found[] = [];
  // Two characters before the start are included, for the pattern to look back at.
  const offset = Math.max(0, start - 3);
  let readUpTo = start;
  for (const { index } of matchesOf(VALUE_START, text.slice(offset, end))) {
    const at = offset + index;
    const value = at >= readUpTo && matchAt(candidate, text, at) ? readValue(text, at) : undefined;
    if (!value || !fits(name, value.text) || IDENTIFIER.test(lineBefore(text, value.start, 24))) continue;
    if (LABEL.test(value.text) && !HANDED_OVER.test(lineBefore(text, value.start, 12))) continue;
    // The word straight after "login" is the user's name.
    if (name.kind === 'login' && !/\w/.test(text.slice(name.end, at).replace(/\b(?:is|as|with)\b/, ''))) continue;
    const whole = wholeOf(text, value);
    found.push(whole);
    readUpTo = whole.end;
  }
  return { found, end: Math.max(end, readUpTo) };
}

const NAMED_AFTERWARDS = /(?<=^|\s)(\S{6,80}) (?:as|is|for) (?:the|my|our|your|a|its) (?:[\w-]{1,20} ){0,3}$/;

/** The secret in "use X as the password". */
export function valueBefore(text: string, name: SecretName): Found | undefined {
  const lead = searchesNearby(name) ? lineBefore(text, name.start, REACH_CHARS) : '';
  const match = / (?:as|is|for) /.test(lead) ? NAMED_AFTERWARDS.exec(lead) : null;
  const value = match && readValue(text, name.start - match[0].length);
  return value && name.kind !== 'login' && fits(name, value.text) ? value : undefined;
}

const ROW = /\r?\n[^\n]{1,400}/y;
const MAX_ROWS = 50;

/** The secrets under a name that heads a column of a Markdown table or of comma-separated values. */
export function valuesBelow(text: string, name: SecretName): Found[] {
  const lead = searchesNearby(name) ? lineBefore(text, name.start, 200) : '';
  const separator = /([|,\t]) *$/.exec(lead)?.[1];
  const header = separator && matchAt(/ *(?:[|,\t][\w |,\t]{0,200})?(?=\r?\n)/y, text, name.end);
  if (!separator || !header) return [];
  const column = lead.split(separator).length - 1;
  const found: Found[] = [];
  let rowStart = name.end + header[0].length;
  for (let rows = 0; rows < MAX_ROWS; rows++) {
    const row = matchAt(ROW, text, rowStart)?.[0] ?? '';
    const cells = row.split(separator);
    const cell = cells[column]?.replace(/^[\s"`]+|[\s"`]+$/g, '');
    if (cell === undefined || cell === name.text) break;
    const start = rowStart + row.indexOf(cell, cells.slice(0, column).join(separator).length);
    if (fits(name, cell)) found.push({ start, end: start + cell.length });
    rowStart += row.length;
  }
  return found;
}

/** Other names are too common, in other senses, to say anything of the words around them. */
function searchesNearby({ kind, text }: SecretName): boolean {
  return kind === 'vague' ? /^key$/i.test(text) : kind !== 'pin' && kind !== 'setting' && !/^pass$/i.test(text);
}

function fits({ kind, text: name, qualified }: SecretName, value: string): boolean {
  if (value.length < 7 || /\s|[$=]\{\w|\\x\d|^[A-Za-z][a-z]+$/.test(value)) return false;
  if (randomnessOf(value) < Randomness.disguised || isPlaceholder(value) || isLocation(value) || isCode(value))
    return false;
  const onlyBeginsLikeSyntax = isRandomKey(value) && !/[([<]|^[\w-]+[=:]./.test(value);
  if (SYNTAX.test(value) && !onlyBeginsLikeSyntax) return false;
  if (kind === 'password' && !qualified) return !SHORT_COMMIT.test(value);
  if (kind === 'key' || kind === 'vague') {
    if (isRandomKey(value)) return /^[\w+/=.~-]+$/.test(value) && !UUID.test(value);
    if (!/cred/i.test(name)) return false;
  }
  return !/[-_./=:{]/.test(value) && [/\d/, /[A-Z]/, /[a-z]/].every((kindOfChar) => kindOfChar.test(value));
}
