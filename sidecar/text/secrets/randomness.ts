/** How far a value is from ordinary words. The less its context says, the further it must be to count as a secret. */
export const Randomness = {
  /** Words, numbers and technical terms: `my-app-tls`, `OAuth2/OIDC`, `15minutes`. */
  words: 0,
  /** Words with a digit or a symbol: `hunter2`, `LoginV2`. */
  altered: 1,
  /** What people make up when a password is asked for: `Maple92#leaf`, `c0balt99`. */
  disguised: 2,
  /** What a generator makes. */
  random: 3,
} as const;
export type Randomness = (typeof Randomness)[keyof typeof Randomness];

/** For each letter, the letters that often follow it in English and in code. Half of all pairs are here. */
const FOLLOWERS = `a:bcdfgiklmnprstuvwxyz b:abeijlorstuy c:acehiklorstuy d:abdegilorsuy e:abcdefghijklmnopqrstuvwxy
  f:aefilorstuy g:aeghilnorsu h:aeimortuy i:abcdefgklmnoprstvxz j:aeosu k:aeis l:abcdefilopstuvy m:abeilmopsuy
  n:acdefgiklmnopstuvy o:abcdefgijklmnoprstuvwxy p:adehiloprstuy q:lu r:acdefgiklmnoprstuvwy s:acefhiklmnopqrstuwy
  t:acdefhilmoprstuwxy u:abcdefgilmnprst v:aeio w:aehinors x:aceipt y:eilmnopst z:aeio`;
const COMMON_PAIRS = new Set(
  FOLLOWERS.split(/\s+/).flatMap((entry) => Array.from(entry.slice(2), (next) => entry.charAt(0) + next)),
);

/** Algorithms, standards and products that have digits in their names. */
const TERM =
  /(?<![a-z\d])(?:(?:sha|md|aes|rsa|[hrep]s(?=256|384|512)|ed(?=255)|argon|pbkdf|[bs]crypt|blake|chacha|oauth|saml|base|utf|tls|ssl|https?|ipv|iso|rfc|u?int|float|pkcs)[-#]?v?\d{1,5}(?:id|[bdi])?|v\d{1,2}|1password|auth0|[23]fa|k[38]s|i18n|e2e|s3|ec2|x509|x86|x64)(?![a-z\d])/gi;
const MEASURE =
  /^[~<>≤≥+-]?\$?\d[\d.,_:/+-]*(?:%|[kmgt]i?b?|[mn]?s|[hdxy]|px|r?em|st|nd|rd|th|(?:sec|min|hour|day|week|month|year|char|bit|byte|digit)[a-z]*)?\+?$/i;
const PUNCTUATED_WORD = /^\(?([A-Za-z][a-z]*)[!?]?\)?$/;
const PIECE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^]/g;
/** What joins the words of a name, a path or a phrase, and letters outside ASCII. */
const JOINER = /[-_./:,'\s\u0080-\uffff]/;
/** A symbol that names lack, a digit inside a word, or a word with a number added. */
const DISGUISE = /[!@#$%^&*]|[A-Za-z]\d+[A-Za-z]{2}|[A-Za-z]{4}\d\d|^[A-Z][a-z]+\d/;
const CAMEL_WORD = /^[A-Za-z][a-z]{2}/;
const JUDGED_CHARS = 128;

export function randomnessOf(whole: string): Randomness {
  const start = whole.slice(0, JUDGED_CHARS);
  if (MEASURE.test(start)) return Randomness.words;
  const value = (PUNCTUATED_WORD.exec(start)?.[1] ?? start).replace(TERM, '');
  if (isHex(value) || (value.length >= 8 && surprisesIn(value) >= Math.max(4, value.length * 0.3)))
    return Randomness.random;
  if (!/[\d!@#$%^&*+=~?()<>[\]{}|;\\]/.test(value) || !/[A-Za-z\d]/.test(value)) return Randomness.words;
  return DISGUISE.test(value) && /[A-Za-z]/.test(value) && value.length >= 7 && !/\s/.test(value)
    ? Randomness.disguised
    : Randomness.altered;
}

/** Random, and as long as a key that a service issues. */
export function isRandomKey(value: string): boolean {
  return value.length >= 16 && !/\s/.test(value) && randomnessOf(value) === Randomness.random;
}

/** Whether a run of letters could be a word, or several in camel case. */
export function readsAsWords(letters: string): boolean {
  return surprisesIn(letters) <= letters.length / 5;
}

function isHex(value: string): boolean {
  return /^(?:0x)?[\da-f.-]{16,}$/i.test(value) && /[a-f]\d|\d[a-f]/i.test(value);
}

/** Counts what words seldom have: rare pairs of letters, symbols, and quick changes between cases and digits. */
export function surprisesIn(value: string): number {
  let surprises = 0;
  let previous = '';
  for (const piece of value.match(PIECE) ?? []) {
    if (!/^[A-Za-z\d]/.test(piece)) {
      if (!JOINER.test(piece) || (previous === '' && /[:,']/.test(piece))) surprises++;
      previous = '';
      continue;
    }
    const isNumber = piece < 'A';
    if (previous && !(CAMEL_WORD.test(piece) && CAMEL_WORD.test(previous))) surprises++;
    const letters = isNumber ? '' : piece.toLowerCase();
    for (let at = 1; at < letters.length; at++) if (!COMMON_PAIRS.has(letters.slice(at - 1, at + 1))) surprises++;
    previous = piece;
  }
  return surprises;
}
