/** Credentials that show by what introduces them: a name, a flag, a header or a sentence. */
import { isExpression, isKeyword, isPlaceholder, isUnlikeWords, looksRandom, REDACTED } from './scrub-values';

/** A value that was found after a name. */
interface Candidate {
  value: string;
  quoted: boolean;
  /** The whole word that holds the name, such as `DB_PASSWORD` or `--api-key`. */
  name: string;
  /** What joins the name to the value. */
  link: string;
  /** The first few characters after the value. */
  after: string;
}

const NAME = /pass(?:word|wd|phrase)?|pwd|secret|token|key|credentials?|auth(?:orization)?|cookie|bearer/;
const NAME_SUFFIX = /(?:[_-]?(?:key|base|value|data|prod|dev|test|staging|\d{1,2})){0,2}/;
const ASSIGNED =
  /(?:\\?["'`]|\*\*)?\]?(?:: ?(?:str|string) ?(?==))?[ \t]{0,16}(?::=|=>|=(?!=)|:(?!:)|：)(?:\*\*)?[ \t]{0,16}/;
const SAID =
  /(?: (?:for|of|to|on)(?: [\w@./'-]{1,40}){1,4}?)? (?:is now|is set to|is|was|will be|should be|to)(?::? {1,4}|:)/;
const NAMED = new RegExp(`(?:${NAME.source})${NAME_SUFFIX.source}(${ASSIGNED.source}|${SAID.source}|>| {1,4})`, 'gi');

const SCHEME = /(?:bearer|basic|token|digest|negotiate|api-?key) +/iy;
const QUOTED = /(\\?["'`]|\*\*|[“‘])((?:(?!\1)(?:\\.|[^\n\\”’])){1,4096}?)(?:\1|[”’])/y;
const BARE = /\\?["']?((?:(?!&\w{1,40}=|;\w[\w ]{0,40}=|\\[nr"]|<\/)[^\s"'`]){1,128})/y;
/** A bare value is judged by its start, so that a long run that is no secret is not scanned over and over. */
const BARE_JUDGED_CHARS = 128;
const BARE_REST = /[^\s"'`]*/y;
const COOKIES = /[^\n"'`]{1,4096}/y;
const TRAILING_PUNCTUATION = ',;.:)]}*\\';

const PASSWORD_NAME =
  /(?:password|passwd|passphrase|(?:[_-]|db|pg|ssh)(?:pass|pwd)|^pwd)(?:[_-]?(?:\d+|[a-z]{3,7}))?$/i;
const KEY_NAME =
  /secret|token|credential|(?:^|[^a-z])auth|(?:api|access|private|signing|encryption|master|account|licen[cs]e|app|client|subscription|service|session)[ _-]?key/i;
const ENV_NAME = /^[A-Z][A-Z\d_]*$/;

const COMMAND_PASSWORDS = [
  /(\b(?:mysql\w{0,8}|mariadb)\b[^\n|;&]{0,200}? -p)('[^'\n]{1,256}'|"[^"\n]{1,256}"|[^\s'"`]{1,256})/g,
  /(\b(?:(?:sshpass|(?:docker|podman|az) login|mongo(?:sh|dump)?)\b[^\n|;&]{0,200}? -p|redis-cli\b[^\n|;&]{0,200}? -a) )('[^'\n]{1,256}'|"[^"\n]{1,256}"|[^\s'"`]{1,256})/g,
  /(\bcurl\b[^|;&]{0,400}? (?:-u ?|--user[ =])["']?[^\s:"']{1,128}:)([^\s'"`]{1,256})/g,
  /(\bIDENTIFIED (?:WITH \w{1,40} )?BY )('[^'\n]{1,256}')/gi,
];
const COMMAND_HINT = / -[pau]| --user|IDENTIFIED|identified/;

export function scrubNamedValues(text: string): string {
  const result = scrubAfterNames(text);
  if (!COMMAND_HINT.test(result)) return result;
  return COMMAND_PASSWORDS.reduce(
    (current, pattern) =>
      current.replace(pattern, (all, lead: string, value: string) =>
        isPlaceholder(value.replace(/^["']|["']$/g, '')) ? all : lead + REDACTED,
      ),
    result,
  );
}

function scrubAfterNames(text: string): string {
  let result = '';
  let copied = 0;
  NAMED.lastIndex = 0;
  for (let match = NAMED.exec(text); match; match = NAMED.exec(text)) {
    const link = match[1] ?? '';
    const name = nameEndingAt(text, NAMED.lastIndex - link.length);
    const span = secretSpan(text, NAMED.lastIndex, name, link);
    if (!span) continue;
    result += text.slice(copied, span.start) + REDACTED;
    copied = NAMED.lastIndex = span.end;
  }
  return result + text.slice(copied);
}

/** The word before `end`. A lone "key" takes the word before it too, as in "API key". */
function nameEndingAt(text: string, end: number): string {
  let start = end;
  const widen = () => {
    while (start > 0 && end - start < 64 && /[\w-]/.test(text.charAt(start - 1))) start--;
  };
  widen();
  if (end - start === 3 && text[start - 1] === ' ' && text.slice(start, end).toLowerCase() === 'key') {
    start--;
    widen();
  }
  return text.slice(start, end);
}

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

function secretSpan(text: string, from: number, name: string, link: string) {
  const inQuotes = matchAt(QUOTED, text, from);
  const bare = inQuotes ? null : matchAt(BARE, text, from);
  let value = inQuotes?.[2] ?? bare?.[1];
  if (value === undefined) return undefined;
  let start = from + (inQuotes?.[1]?.length ?? (bare?.[0].length ?? 0) - value.length);

  if (/cookie$/i.test(name)) {
    const cookies = link.includes(':') ? matchAt(COOKIES, text, start)?.[0] : undefined;
    return cookies && /^[\w.-]+=[^\s$<{]{6}/.test(cookies) ? { start, end: start + cookies.length } : undefined;
  }
  const scheme = /authorization$/i.test(name) ? matchAt(SCHEME, text, start) : null;
  if (scheme) {
    start += scheme[0].length;
    value = /^[\w.~+/=-]*/.exec(text.slice(start, start + 4096))?.[0] ?? '';
    const literal = value.length >= 8 && !isPlaceholder(value) && /[\d=]|[a-z][A-Z]|-.*-/.test(value);
    return literal ? { start, end: start + value.length } : undefined;
  }

  let end = start + value.length;
  while (!inQuotes && end > start && TRAILING_PUNCTUATION.includes(text.charAt(end - 1))) end--;
  if (end === start || isPlaceholder(value)) return undefined;
  const candidate = { value: text.slice(start, end), quoted: !!inQuotes, name, link, after: text.slice(end, end + 3) };
  if (!isSecret(candidate)) return undefined;
  if (inQuotes || value.length < BARE_JUDGED_CHARS) return { start, end };
  return { start, end: end + (matchAt(BARE_REST, text, end)?.[0].length ?? 0) };
}

function isSecret(candidate: Candidate): boolean {
  const { value, quoted, name, link } = candidate;
  if (isPlaceholder(value) || isKeyword(value) || (!quoted && isExpression(value))) return false;
  const assigned = /[=>：]/.test(link) || /^\W*:/.test(link) || name.startsWith('--');
  if (PASSWORD_NAME.test(name) || name === 'pass') {
    if (name === 'PWD' || (name === 'pass' && !(assigned && value.length > 5 && isUnlikeWords(value)))) return false;
    return assigned ? isAssignedPassword(candidate) : isSpokenPassword(candidate);
  }
  if (/^bearer$/i.test(name)) return looksRandom(value) || (value.length >= 12 && /^[\w.~+/=-]*\d/.test(value));
  if (!KEY_NAME.test(name))
    return assigned && /^[A-Z\d_]+_KEY$/.test(name) && !/PUBLIC/.test(name) && looksRandom(value);
  if (quoted && isExpression(value)) return false;
  if (!assigned) return looksRandom(value) || (link.trim() !== '' && value.length >= 8 && isJumble(value));
  if (/\s/.test(value) || /^[\d_,.]{1,11}$/.test(value) || /^[A-Z]+(?:_[A-Z\d]+)+$/.test(value)) return false;
  if (value.length >= 6 && isUnlikeWords(value)) return true;
  const surelyLiteral = quoted || name.startsWith('--') || (ENV_NAME.test(name) && link === '=');
  return value.length >= 8 && (surelyLiteral || (/secret/i.test(name) && endsSetting(candidate)));
}

/** Letters with digits or symbols in one unbroken run. */
function isJumble(value: string): boolean {
  return /[A-Za-z]/.test(value) && isUnlikeWords(value) && !/\s/.test(value);
}

/** A lower-case word that is the last thing on its line, as in YAML, and not the name of a variable. */
function endsSetting({ value, after, link }: Candidate): boolean {
  return /^(?:$|\r?\n| #)/.test(after) && !link.includes(' =') && !/pass|pwd|secret|^[a-z]+[A-Z]|_/.test(value);
}

function isAssignedPassword(candidate: Candidate): boolean {
  const { value, quoted, name, link, after } = candidate;
  if (quoted) return !/\bpassword\b.* | .*\bpassword\b/i.test(value);
  if (link === '>') return after.startsWith('</');
  if (name.startsWith('--')) return !value.startsWith('-') && !/^(?:flag|option|argument|is|and|or|to)$/.test(value);
  if (link === '=')
    return ENV_NAME.test(name) || isUnlikeWords(value) || !(/^[,)]/.test(after) || /pass|pwd/i.test(value));
  return (value.length >= 4 && isUnlikeWords(value)) || (value.length >= 4 && endsSetting(candidate));
}

/** What people say about a password, as opposed to the password itself. */
const DESCRIPTION =
  /^(?:.*(?:ed|ing|ly|ble)|(?:in)?(?:correct|valid|secure)|wrong|right|weak|strong|short|long|blank|set|unset|reset|sent|kept|lost|gone|fine|good|safe|stale|known|unknown|shown|there|here|below|above|different|mandatory|necessary|sensitive|case-sensitive|plaintext|public|private|temporary|random|present|absent|enough|what|that|it|now|ok|okay|bad|old)$/i;

function isSpokenPassword({ value, quoted, link, after }: Candidate): boolean {
  if (quoted) {
    const namesSomething = isExpression(value) || /^[A-Z]+(?:_[A-Z]+)+$|password/.test(value);
    return isJumble(value) || (!namesSomething && link.trim() !== '');
  }
  if (/^(?:sha|md|argon|pbkdf|base|utf|aes|rsa)-?\d/i.test(value) || /^\d+[-+][a-z\d]*$/.test(value)) return false;
  if (value.length >= 5 && isUnlikeWords(value)) return link.trim() !== '' || isJumble(value);
  const closesSentence = /^(?:$|\r?\n|[.,;](?:$|\s))/.test(after);
  return / is:? +$/.test(link) && closesSentence && value.length >= 5 && !DESCRIPTION.test(value);
}
