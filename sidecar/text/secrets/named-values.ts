/** Judges the value that a secret's name is given, in a setting, in code or in a sentence. */
import { categoryOf } from '../known-tools';
import { type Found, lineBefore, matchAt } from './found';
import type { SecretName } from './names';
import { isCode, isKeyword, isLocation, isPlaceholder } from './non-secrets';
import { isRandomKey, Randomness, randomnessOf, readsAsWords } from './randomness';
import { readValue, type WrittenValue, wholeOf } from './read-value';

const NAME_CLOSES = /(?:\\?["'`]|\*\*)?\]?/.source;
const TYPE = /(?:: ?&?[Ss]tr(?:ing)?(?= ?=))?/.source;
/** What may stand between a name and its value. The first that fits is taken. */
const LINKS = {
  /** `NAME=` takes all that follows it, even a `>` or another `=`. */
  tight: /=(?![=>]\s|>["'$][\w ]*["',;])(?=\S)/y,
  assigned: new RegExp(
    `${NAME_CLOSES}${TYPE}[ \\t]{0,32}(?:(?::=|=>|\\?=|:-)(?=[\\s"'])|=(?!=)|:(?!:)|：)(?:\\*\\*(?= ))?[ \\t]{0,32}`,
    'y',
  ),
  /** A name and a value as two fields: Kubernetes' `env`, XML, or a call's arguments. */
  paired: /["']?,?\s{1,40}["']?value["']?[ \t]?[:=][ \t]?|"?>(?=[^<\s]{1,256}<\/)/iy,
  said: /["'`*]{0,2}(?:(?: (?:for|of|to|on|in)(?: [\w@./'-]{1,40}){1,5}?)? (?:is now|is set to|is|was|will be|should be|to)|'s)(?::? {1,4}|:)/iy,
  adjacent: /[ \t]{1,32}|["'], ?(?=["'])/y,
};
type Link = keyof typeof LINKS;

const SCHEME = /["']?(?:bearer|basic|token|digest|negotiate|api-?key) +/iy;
const DEFAULT_VALUE = /\$\{[A-Za-z_.]{1,64}:[-=]?(?=[^\s?}]{1,128}\}(?![^\s"',]))/y;
const COOKIES = /: ?["']?([\w.-]{1,64}=[^\s$<{[]{6}[^\n"'`]{0,4096})/y;
/** In code that is written with no spaces, this tells a call that fetches a secret from a literal. */
const LOOKUP = /env|config|settings|secret|passw|token|param|args|get|read|load/i;
const ENV_NAME = /^[A-Z][A-Z\d_]*$/;

/** The secret that a name is given. `settled` means that it is given something else, so no search nearby is needed. */
export function namedValue(text: string, name: SecretName): Found | 'settled' | undefined {
  const cookies = /cookie$/i.test(name.text) ? matchAt(COOKIES, text, name.end) : null;
  if (cookies) return { start: COOKIES.lastIndex - (cookies[1]?.length ?? 0), end: COOKIES.lastIndex };

  for (const link of Object.keys(LINKS) as Link[]) {
    const joint = matchAt(LINKS[link], text, name.end)?.[0];
    if (joint === undefined) continue;
    let from = name.end + joint.length;
    from += (matchAt(SCHEME, text, from) ?? matchAt(DEFAULT_VALUE, text, from))?.[0].length ?? 0;
    const value = readValue(text, from, name.start);
    if (!value) return undefined;
    if (value.text === '' || isPlaceholder(value.text)) return 'settled';
    const isFlag = link === 'adjacent' && name.text.startsWith('-') && !/^--?[a-z-]+(?:=|$)/.test(value.text);
    if (!isSecret(name, isFlag ? 'tight' : link, value)) return undefined;
    return name.kind === 'password' && !value.quoted ? withLaterWords(text, name, value) : wholeOf(text, value);
  }
  return undefined;
}

function isSecret(name: SecretName, link: Link, value: WrittenValue): boolean {
  const { text, quoted, after } = value;
  if (isKeyword(text) || isLocation(text) || /^[|>][+-]?$|^[[({]["'][a-z]+$|^[^A-Za-z\d]{1,3}$/.test(text))
    return false;
  const spoken = link === 'said' || link === 'adjacent';
  const mayBeCode = spoken || !isLiteral(name, link, value) || (!quoted && LOOKUP.test(text));
  if (mayBeCode && isCode(text, after.split('\n', 1)[0])) return false;
  switch (name.kind) {
    case 'password':
      return spoken ? isSpokenPassword(name, link, value) : isAssignedPassword(name, link, value);
    case 'key':
      return spoken ? isSpokenKey(name, link, value) : isAssignedKey(name, link, value);
    case 'pin':
      return /^\d{4,12}$/.test(text) && link !== 'adjacent' && !name.qualified;
    case 'setting':
      return !spoken && !/regex|pattern|format/i.test(name.text) && isGenerated(text);
    case 'login':
    case 'vague':
      if (link === 'adjacent' || name.qualified) return false;
      if (ENV_NAME.test(name.text) && /_KEY|AUTH|SALT/.test(name.text))
        return randomnessOf(text) >= Randomness.disguised;
      return isRandomKey(text) && !(/session|key/i.test(name.text) && /^[\da-f]{8}-|[/:]\w+[/:]/.test(text));
  }
}

/** In a shell or an environment file, a bare word is a string. In code it would be a variable. */
const isLiteral = (name: SecretName, link: Link, { quoted }: WrittenValue) =>
  quoted || link === 'paired' || (link === 'tight' && (ENV_NAME.test(name.text) || name.text.startsWith('-')));

/** "Pass" by itself is more often a verb or a test's result. */
const isBarePass = (name: SecretName) => /^pass$/i.test(name.text);

function isAssignedPassword(name: SecretName, link: Link, value: WrittenValue): boolean {
  const { text, after } = value;
  const randomness = randomnessOf(text);
  if (randomness >= Randomness.disguised) return true;
  if (isBarePass(name) && !(name.text === 'PASS' && link === 'tight')) return false;
  if (name.qualified) return isUnlikeSetting(name, link, value);
  if (isLiteral(name, link, value)) return !(/\s/.test(text) && /\b(?:password|passe|must|required)\b/i.test(text));
  if (text.length < 4) return false;
  if (randomness === Randomness.altered || /^\d+$/.test(text) || isGibberish(text)) return !isVariable(text);
  if (link === 'tight') return !/^[,)]/.test(after) && !isVariable(text);
  return endsSetting(value) && !isVariable(text);
}

function isAssignedKey(name: SecretName, link: Link, value: WrittenValue): boolean {
  const { text } = value;
  const randomness = randomnessOf(text);
  if (/\s/.test(text) || text.length < (/[^\w-]/.test(text) ? 5 : 6)) return false;
  if (randomness === Randomness.random || (text.length >= 12 && /^\d+$/.test(text))) return true;
  if (/^[A-Z]+(?:_[A-Z\d]+)+$|^[<[].*[>\]]$|^[\d_,.]+$/.test(text) || (!value.quoted && isVariable(text))) return false;
  if (randomness === Randomness.disguised || (randomness === Randomness.altered && isUnbroken(text))) return true;
  if (isGibberish(text.replaceAll('-', '')) && (text.length >= 12 || isLiteral(name, link, value))) return true;
  if (name.qualified) return isUnlikeSetting(name, link, value);
  if (isLiteral(name, link, value)) return (text.length >= 8 || randomness > Randomness.words) && !isCode(text);
  const isName =
    /^[a-z][\w./:-]+$/i.test(text) && readsAsWords(text) && (!isUnbroken(text) || /^token$/i.test(name.text));
  return text.length >= 8 && !isName && endsSetting(value);
}

/** Under a name that may be a setting's, as `PASSWORD_STORAGE` is: a setting's value is a short word, or a few joined. */
function isUnlikeSetting(name: SecretName, link: Link, value: WrittenValue): boolean {
  const { text } = value;
  if (text.length < 6 || /\s/.test(text) || /^[\d_.,]{1,11}$/.test(text)) return false;
  if (isUnbroken(text) && randomnessOf(text) > Randomness.words) return true;
  return (
    isLiteral(name, link, value) &&
    text.length >= 12 &&
    !/^[a-z]+(?:[-_.:/,][a-z\d]+)+$|^[A-Z]+(?:_[A-Z\d]+)+$/.test(text)
  );
}

/** What people say about a password, as opposed to the password itself. */
const DESCRIPTION =
  /^(?:.*(?:ed|ing|ly|ble|ive|ent|ary|ory|less|where)|(?:in)?(?:correct|valid|secure)|wrong|right|weak|strong|short|long|blank|reset|known|shown|given|taken|chosen|written|stolen|broken|forgotten|stale|there|here|below|above|public|private|random|enough|unique|again|ready|correct|simple|complex|stdout|stderr|stdin)$/i;

function isSpokenPassword(name: SecretName, link: Link, value: WrittenValue): boolean {
  const { text, quoted, after } = value;
  const randomness = randomnessOf(text);
  if (isBarePass(name) && /^[\w-]+=|^[-{<]/.test(text)) return false;
  if (randomness >= Randomness.disguised) return true;
  if (isBarePass(name) || name.qualified || isVariable(text)) return false;
  if (
    randomness === Randomness.altered &&
    text.length >= 5 &&
    (isUnbroken(text) || (link === 'said' && (/[^\w./-]/.test(text) || !readsAsWords(text))))
  )
    return true;
  if (quoted) return link === 'said' || ENV_NAME.test(name.text);
  if (link === 'adjacent') return text.length >= 8 && isGibberish(text);
  const endsClause = /^(?:$|\r?\n|[.,;!](?:$|\s)| and )/.test(after);
  return isGibberish(text) || (endsClause && text.length >= 5 && /^[\w-]+$/.test(text) && !DESCRIPTION.test(text));
}

function isSpokenKey(name: SecretName, link: Link, { text }: WrittenValue): boolean {
  const introduced = link === 'said' || /^bearer$/i.test(name.text);
  if (!introduced || name.qualified) return isRandomKey(text) && !/^[\da-f]{8}-/.test(text);
  const randomness = randomnessOf(text);
  return (
    text.length >= 8 && (randomness >= Randomness.disguised || (randomness > Randomness.words && isUnbroken(text)))
  );
}

/** Random in a way that no id, path or name with a random suffix is. */
const isGenerated = (text: string) =>
  text.length >= 8 && !/^[a-z\d_./:-]+$|^[A-Z\d_./:-]+$|\s/.test(text) && randomnessOf(text) === Randomness.random;
const isUnbroken = (text: string) => !/[-_./:\s]/.test(text);
const isGibberish = (text: string) => text.length >= 8 && !/[\s_-]/.test(text) && !readsAsWords(text);

/** A name that code would give to a variable that holds a secret, or that someone would use to refer to one. */
function isVariable(text: string): boolean {
  return (
    /^(?:new|old|hashed|plain|raw|user|db|admin|confirm|current|input|stored|temp|access|refresh|auth|api|client)?_?(?:password|passwd|pwd|secret|token|key)(?:_?hash)?$/i.test(
      text,
    ) || /^[A-Z]+(?:_[A-Z]+)+$|^[a-z]+(?:_[a-z]+)*_(?:password|pass|secret|token|key|input)$/.test(text)
  );
}

/** The last thing on its line, as in YAML, and not the last property of an object in code. */
function endsSetting({ after }: WrittenValue): boolean {
  return /^(?:$|\r?\n| +#)/.test(after) && !/^\s*[})]/.test(after);
}

const LATER_WORDS = /(?: [a-z\d]{2,16}){2,24}(?=[ \t]*(?:$|\r?\n))/y;

/** A passphrase with no quotes fills its line. A command after `PASSWORD=word` does too, so it is told by its program. */
function withLaterWords(text: string, name: SecretName, value: WrittenValue): Found {
  const later = /^[a-z]+$/i.test(value.text) ? matchAt(LATER_WORDS, text, value.end)?.[0] : undefined;
  const words = later?.trim().split(' ') ?? [];
  const isSetting = /^\s*(?:export |- )?$/.test(lineBefore(text, name.start, 40));
  const isPhrase = words.length >= 3 && words.every((word) => word.length >= 3) && !categoryOf(words[0] ?? '');
  return later && isSetting && isPhrase ? { start: value.start, end: value.end + later.length } : wholeOf(text, value);
}
