/** Tells a credential from the code, prose and placeholders that stand where one might. */

export const REDACTED = '[redacted]';

const REFERENCE = /^(?:\$[{(]|\$[A-Z_][A-Z\d_]*$|\$[a-z_]+(?:[A-Z][a-z]+)*$|\$env:|%\w+%$|%\(?\w*\)?s$|#?\{|<|\\\()/;
const MASK = /^(?:[*x.•…_#-]+|[\w-]{0,12}(?:\.\.\.|…|\*{3,}|x{4,}))$/i;
const INVITATION = /^(?:your|insert|replace)[-_ ][a-z_ -]+$|[-_ ]here$/i;

/** A variable, a template slot or a value that is already masked. */
export function isPlaceholder(value: string): boolean {
  return value.startsWith('[redacted') || REFERENCE.test(value) || MASK.test(value) || INVITATION.test(value);
}

const KEYWORDS = new Set(
  `true false null nil none undefined yes no on off string str text number int integer bool boolean bytes any unknown
  object optional required varchar empty await new function async lambda typeof this self include omit hidden redacted
  same-origin password secret token`.split(/\s+/),
);

/** A literal or a type of some programming language. */
export function isKeyword(value: string): boolean {
  return KEYWORDS.has(value.toLowerCase());
}

const CALL_OR_INDEX = /^[!&*@]{0,2}[A-Za-z_$][A-Za-z_$.:?>-]*(?:\d{0,3}[A-Za-z_.]*)[([<]/;
const MEMBER = /^[!&*@]{0,2}[A-Za-z_$][A-Za-z_$]*\d?(?:(?:[?!]?\.|::|->)[A-Za-z_$][A-Za-z_$]*\d{0,3})+!?$/;
const LOCATION = /^(?:[a-z]+:\/\/|~\/|\.\.?\/|\/[a-z.]+\/|[A-Z]:\\)/;

/** An expression or a path, which says where a credential is kept and is not one. */
export function isExpression(value: string): boolean {
  return /^[([{|>=]/.test(value) || CALL_OR_INDEX.test(value) || MEMBER.test(value) || LOCATION.test(value);
}

/** Has a digit or a symbol that no word has. */
export function isUnlikeWords(value: string): boolean {
  return /[\d@#$%^&+=~]|[!*?]./.test(value) || looksRandom(value);
}

/** Long, and a mix of letters and digits or of cases that no name or phrase would be. */
export function looksRandom(value: string): boolean {
  if (value.length < 16 || /\s/.test(value)) return false;
  const turns = value.match(/[A-Za-z](?=\d)|\d(?=[A-Za-z])|[a-z](?=[A-Z])/g)?.length ?? 0;
  return turns >= value.length / 4 || (/\d/.test(value) && /[A-Za-z\d]{16}/.test(value) && /[A-Za-z]/.test(value));
}
