/**
 * The placeholders, code and paths that stand where a secret might. Each must be well formed and made of words, since a
 * generated password can begin like any of them.
 */
import { Randomness, randomnessOf, surprisesIn } from './randomness';

export const REDACTED = '[redacted]';

const REMOVED = /^\[(?:redacted|private|base64)\]?/i;
const ENV_REFERENCE = /^(?:\$(?:env:)?|%)[A-Z][A-Z\d]*(?:_[A-Z\d]+)+%?$|^\$\d$/;
const SLOT =
  /^(?:\$(?:env:)?[A-Za-z_]+\d?|%\w+%|%\(?\w*\)?s|[$#]?\{+[\w .:|$-]*\}+|\\?\$?\([\w ./-]+\)|<[\w |/-]+>|\[[\w -]+\]|__\w+__)$/;
const TEMPLATE = /^(?:[a-z :_-]{0,16}\$\{[\w.]{1,64}\}){1,8}$/i;
/** The first word of a slot that has spaces in it. */
const SLOT_OPENING = /^(?:\$?\{\{[-.\w]*|\$\([a-z./_-]*|<[A-Za-z]+|<%=?|[$#]?\{[A-Za-z_.]*)$/;
const MASK = /^(?:[*x.•…_#?-]+|[\w-]{0,16}(?:\.\.\.|…|\*{3,}|x{4,})[a-z\d]{0,4})$/i;
const INVITATION = /^(?:[a-z]+[-_])?(?:your|insert|replace|enter)[-_ ][a-z_ -]+$|^[a-z_ -]+[-_ ]here$/i;

/** A variable, a template's slot or a value that is already masked. */
export function isPlaceholder(value: string): boolean {
  if (REMOVED.test(value) || ENV_REFERENCE.test(value) || MASK.test(value) || INVITATION.test(value)) return true;
  return (SLOT.test(value) || TEMPLATE.test(value) || SLOT_OPENING.test(value)) && isMadeOfWords(value);
}

const KEYWORDS = new Set(
  `true false null nil none undefined yes no on off string str text number int integer bool boolean bytes any unknown
  object optional required varchar empty await new function async lambda typeof this self include omit hidden redacted
  same-origin password secret token key enabled disabled inherit default unset missing masked bearer basic bcrypt scrypt
  argon2 argon2id pbkdf2 sha256 md5 1password plaintext secretstr securestring`.split(/\s+/),
);

/** A literal or a type of some programming language, or a word for how a secret is kept. */
export function isKeyword(value: string): boolean {
  return KEYWORDS.has(value.toLowerCase());
}

const NAME = /[A-Za-z_$][\w$]*/.source;
const CHAIN = new RegExp(`^[!&*@([]{0,2}(${NAME}(?:(?:[?!]?\\.|::|->)${NAME})*)(?:!?$|[([<]|[)\\],;]+$)`);

/** A call, an index or a member. `rest` is what follows on the line, where its brackets may close. */
export function isCode(value: string, rest = ''): boolean {
  const chain = CHAIN.exec(value)?.[1];
  if (chain === undefined || !/[A-Za-z][a-z]{2}|[A-Z]{3}/.test(chain) || !isMadeOfWords(chain)) return false;
  const tail = value.slice(value.indexOf(chain) + chain.length);
  if (!/^[([<]/.test(tail)) return /\.|::|->/.test(chain) && !/\d\d$/.test(chain);
  const closes = /[)\]>](?:[.,;:?!)\]}]|\s|$)/.test(tail + rest) || /^[([{]+$/.test(tail);
  return closes && (/^[([](["'`]).*\1/.test(tail + rest) || isMadeOfWords(tail));
}

const LOCATION = /^(?:[a-z]+:\/\/|arn:aws|~\/|\.\.?\/\.?[a-z]|\/[a-z.]{2,}\/|[A-Z]:\\|\$\{?[A-Z_]+\}?\/)/;
const FILE =
  /^[\w@./-]+\.(?:[jt]sx?|json|ya?ml|toml|md|py|go|rs|rb|java|cs|sh|txt|pem|key|crt|env|sql|html|css)(?:[:#][\w:-]+)?$/;
const EMAIL = /^[\w.+-]+@[a-z][a-z\d-]*(?:\.[a-z\d-]+)*\.[a-z]{2,}$/;

/** A path, a URL or an address, which says where a secret is kept or whose it is. */
export function isLocation(value: string): boolean {
  if (/^[a-z]{3,}:\/\//.test(value) || EMAIL.test(value)) return true;
  return (
    ((LOCATION.test(value) && !/[!#%^&+=?|[\]<>]/.test(value)) || FILE.test(value)) &&
    randomnessOf(value) < Randomness.random
  );
}

/** Has no symbol that code lacks, and its names read as words. */
function isMadeOfWords(code: string): boolean {
  const names =
    code.replace(/[A-Z]+(?:_[A-Z\d]+)+|\b(?:os|db|cfg|ctx|pwd?|jwt|PWD?)\b/g, '').match(/[A-Za-z\d]+/g) ?? [];
  const words = names.join(' ');
  return !/\S[#^~]|\w@|\d[a-z]|\[[^(]*\)/.test(code) && surprisesIn(words) <= Math.max(1, words.length / 5);
}
