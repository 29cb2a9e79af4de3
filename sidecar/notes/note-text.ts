/** Validates, scrubs and normalises a note's name, body and description. */

import { stripVTControlCharacters } from 'node:util';
import { WaymarkError } from '../protocol/errors';
import type { Applies } from '../protocol/notes';
import { scrub } from '../text/scrub';
import { shorten } from '../text/shorten';

export const NAME_LIMIT_CHARS = 120;
export const BODY_LIMIT_CHARS = 32_000;
const DESCRIPTION_LIMIT_CHARS = 200;
const MIN_ADDITION_CHARS = 70;
export const MAX_APPLIES_TO = 12;

/** Colour codes go first, since one in the middle of a secret would hide it from the scrubber. */
const safeText = (text: string) => scrub(stripVTControlCharacters(text));
const oneLine = (text: string) => text.replace(/[\s\p{Cc}]+/gu, ' ').trim();

/** The key that a name is looked up by, so that "Postgres version" and "postgres-version" are one note. */
export function handleOf(name: string): string {
  return oneLine(stripVTControlCharacters(name).normalize('NFKC'))
    .toLowerCase()
    .replace(/[ _-]+/g, '-');
}

export function cleanName(name: string): string {
  const clean = oneLine(safeText(name));
  if (clean === '') throw new WaymarkError('bad-input', 'A note needs a name, such as "postgres-version".');
  if (clean.length > NAME_LIMIT_CHARS) {
    throw new WaymarkError('bad-input', `A note's name holds ${NAME_LIMIT_CHARS} characters at most. Shorten it.`);
  }
  return clean;
}

/** A note's body and its one-line description, scrubbed. */
export function cleanNoteText(body: string, description = ''): { body: string; description: string } {
  const clean = scrub(body).replace(/\r\n?/g, '\n').trim();
  if (clean === '') throw new WaymarkError('bad-input', 'A note needs some text. Say what should be remembered.');
  if (clean.length > BODY_LIMIT_CHARS) {
    throw new WaymarkError('bad-input', `A note holds ${BODY_LIMIT_CHARS} characters at most. Split it into several.`);
  }
  return { body: clean, description: describeBody(clean, description) };
}

/** The description that was given, or else the body's first sentence, as one short line. */
export function describeBody(body: string, description = ''): string {
  const line = oneLine(safeText(description)) || oneLine(firstSentence(body));
  return shorten(line, DESCRIPTION_LIMIT_CHARS);
}

function firstSentence(body: string): string {
  const plain = body.includes('\x1b') ? safeText(body).trim() : body;
  return plain.split(/\n|(?<=[^.]{12}[.!?。])\s/, 1)[0] ?? plain;
}

/** The description of a note that has been added to. It tells of both parts, and shortens the earlier one if it must. */
export function extendDescription(earlier: string, added: string): string {
  if (added.includes(earlier.replace(/[.…]$/, ''))) return added;
  const kept = shorten(earlier, DESCRIPTION_LIMIT_CHARS - Math.min(added.length, MIN_ADDITION_CHARS) - 2);
  return shorten(`${kept}${/[\p{Sentence_Terminal}…]$/u.test(kept) ? '' : ';'} ${added}`, DESCRIPTION_LIMIT_CHARS);
}

export function cleanApplies({ when, to }: Applies): Applies {
  const items = when === 'always' ? [] : to.map((item) => shorten(oneLine(safeText(item)), NAME_LIMIT_CHARS));
  return { when, to: [...new Set(items.filter(Boolean))].slice(0, MAX_APPLIES_TO) };
}

/** True when two texts differ only in spacing or a closing full stop. */
export function sameWords(a: string, b: string): boolean {
  const normalise = (text: string) => oneLine(text).replace(/\.$/, '');
  return normalise(a) === normalise(b);
}
