/** Finds the words that speak of a secret, and reads the name that each is part of. */
import { type Found, lineBefore, matchAt, matchesOf } from './found';

/**
 * What a name leads one to expect.
 * - `password`: anything, even a word.
 * - `key`: something that a service issued.
 * - `pin`: a few digits.
 * - `login`: a user's name, and then a password.
 * - `vague`: mostly no secret, as with `key` or `session`.
 * - `setting`: something about a secret, as with `TOKEN_URL`.
 */
export type NameKind = 'password' | 'key' | 'pin' | 'login' | 'vague' | 'setting';

export interface SecretName extends Found {
  /** The whole name, such as `DB_PASSWORD` or `--api-key`. */
  text: string;
  kind: NameKind;
  /** True when unknown words follow the telling one. They may say which secret it is, or name a setting about it. */
  qualified: boolean;
}

const TELLING_WORD =
  /pass(?:w(?:or[dt]|d)|phrase|code)?s?|pwd?|psk|secrets?|tokens?|keys?|cred(?:ential)?s?|auth(?:orization|enticate)?|bearer|cookie|log ?in|sign[ -]in|session(?:id)?|signature|salt|pepper|seed|mnemonic|pin|mot de passe|contraseña|senha|kennwort|wachtwoord|пароль|密码|密碼|パスワード|비밀번호/gi;
const NAME_END = /(?:\w|[.-](?=\w)){0,64}/y;
const WORD = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g;

const PASSWORD =
  /(?:passw(?:or[dt]|d)|passphrase|passcode)s?$|^(?:db|pg|ssh|my|store|key|require|root|admin|user|bind|smtp|mail|ftp|wifi)?(?:pass|pwd?)$|^(?:psk|mnemonic|senha|kennwort|wachtwoord)$/;
const KEY =
  /(?:secret|token|credential)s?$|^(?:(?:api|access|secret|private|auth|master)keys?|authorization|bearer|masterauth)$/;
const KEY_OWNER =
  /(?:api|access|private|signing|encryption|master|account|licen[cs]e|app|client|subscription|service|secret|auth|admin|deploy)[ _.-]?$/i;
const LOGIN = /^(?:creds?|login|auth|authenticate)$/;
const VAGUE = /^(?:keys?|session|sessionid|signature|salt|pepper|seed|cookie)$/;

/** Before the telling word, these make it something else: a public key, a lexer's token, a compiler's pass. */
const OTHER_SENSE =
  /(?:^|[^a-z])(?:public|pub|publishable|primary|foreign|sort|partition|cache|idempotency|pad|[be]os|unk|sep|cls|mask|max|min|num|total|input|output|design|cancellation|existing|first|second|third|single|multi|render|(?:has|is|use|show)(?! ))[ _.-]?$/i;
/** After it, these say which secret it is. */
const VARIANT =
  /^(?:key|base|value|data|prod|production|dev|test|staging|live|local|old|new|plain|admin|root|confirm|confirmation)$/;
/** After it, these make the name a setting about the secret. */
const ATTRIBUTE =
  /^(?:file|path|dir|name|id|ids|ref|arn|url|uri|endpoint|header|type|kind|field|label|error|message|prompt|hint|placeholder|policy|length|len|min|max|size|count|limit|budget|usage|ttl|timeout|expiry|expires|expiration|lifetime|algorithm|alg|hasher|encoder|provider|backend|method|mode|format|prefix|pattern|regex|env|var|command|cmd|helper|stdin|required|enabled|version)$/;

export function* secretNames(text: string): Generator<SecretName> {
  let readUpTo = 0;
  for (const { 0: word, index } of matchesOf(TELLING_WORD, text)) {
    const wordEnd = index + word.length;
    if (index < readUpTo || /[a-z]/.test(text.charAt(wordEnd))) continue;
    let start = index;
    while (start > 0 && index - start < 64 && /[\w.-]/.test(text.charAt(start - 1))) start--;
    const end = wordEnd + (matchAt(NAME_END, text, wordEnd)?.[0].length ?? 0);
    const name = text.slice(start, end);
    const meaning = /^\w+$/.test(word) ? meaningOf(name, lineBefore(text, start, 16)) : meaningOfPhrase(word);
    readUpTo = end;
    if (meaning) yield { start, end, text: name, ...meaning };
  }
}

type Meaning = Pick<SecretName, 'kind' | 'qualified'>;

function meaningOfPhrase(phrase: string): Meaning {
  return { kind: /in$/i.test(phrase) ? 'login' : 'password', qualified: false };
}

/** The strongest of a name's words decides, so `PASSWORD_SALT` is a password's name. */
function meaningOf(name: string, before: string): Meaning | undefined {
  if (name === 'PWD') return { kind: 'vague', qualified: false };
  const words = Array.from(matchesOf(WORD, name), ({ 0: word, index }) => ({ word: word.toLowerCase(), index }));
  let weaker: Meaning | undefined;
  for (const [position, { word, index }] of words.entries()) {
    const lead = before + name.slice(0, index);
    const kind = kindOf(word, lead);
    const suffix = words.slice(position + 1).map((later) => later.word);
    if (!kind || (!word.startsWith('passw') && OTHER_SENSE.test(index > 0 ? name.slice(0, index) : lead))) continue;
    if (suffix.some((later) => ATTRIBUTE.test(later))) {
      if (kind === 'password' || kind === 'key') weaker = { kind: 'setting', qualified: true };
      continue;
    }
    const meaning = { kind, qualified: !suffix.every((later) => VARIANT.test(later)) };
    if (kind === 'password' || kind === 'key') return meaning;
    weaker = meaning;
  }
  return weaker;
}

function kindOf(word: string, lead: string): NameKind | undefined {
  if (PASSWORD.test(word)) return 'password';
  if (KEY.test(word) || (/^keys?$/.test(word) && KEY_OWNER.test(lead))) return 'key';
  if (word === 'pin') return 'pin';
  if (LOGIN.test(word)) return 'login';
  return VAGUE.test(word) ? 'vague' : undefined;
}
