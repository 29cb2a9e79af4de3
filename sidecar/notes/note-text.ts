/** Validates, scrubs and normalises a note's name, body and description. */

import { WaymarkError } from '../protocol/errors';
import type { Applies } from '../protocol/notes';
import { scrub } from '../text/scrub';
import { shorten } from '../text/shorten';

export const NAME_LIMIT_CHARS = 120;
export const BODY_LIMIT_CHARS = 32_000;
const DESCRIPTION_LIMIT_CHARS = 200;
export const MAX_APPLIES_TO = 12;

const oneLine = (text: string) => text.replace(/[\s\p{Cc}]+/gu, ' ').trim();

/** The key that a name is looked up by, so that "Postgres version" and "postgres-version" are one note. */
export function handleOf(name: string): string {
  return oneLine(name.normalize('NFKC'))
    .toLowerCase()
    .replace(/[ _-]+/g, '-');
}

export function cleanName(name: string): string {
  const clean = oneLine(scrub(name));
  if (clean === '') throw new WaymarkError('bad-input', 'A note needs a name, such as "postgres-version".');
  if (clean.length > NAME_LIMIT_CHARS) {
    throw new WaymarkError('bad-input', `A note's name holds ${NAME_LIMIT_CHARS} characters at most. Shorten it.`);
  }
  return clean;
}

/** A note's body and its one-line description, scrubbed. The description defaults to the body's first sentence. */
export function cleanNoteText(body: string, description = ''): { body: string; description: string } {
  const clean = scrub(body).replace(/\r\n?/g, '\n').trim();
  if (clean === '') throw new WaymarkError('bad-input', 'A note needs some text. Say what should be remembered.');
  if (clean.length > BODY_LIMIT_CHARS) {
    throw new WaymarkError('bad-input', `A note holds ${BODY_LIMIT_CHARS} characters at most. Split it into several.`);
  }
  const line = oneLine(scrub(description)) || oneLine(clean.split(/\n|(?<=[^.]{12}[.!?。])\s/, 1)[0] ?? clean);
  return { body: clean, description: shorten(line, DESCRIPTION_LIMIT_CHARS) };
}

export function cleanApplies({ when, to }: Applies): Applies {
  const items = when === 'always' ? [] : to.map((item) => shorten(oneLine(scrub(item)), NAME_LIMIT_CHARS));
  return { when, to: [...new Set(items.filter(Boolean))].slice(0, MAX_APPLIES_TO) };
}

/** True when two texts differ only in spacing or a closing full stop. */
export function sameWords(a: string, b: string): boolean {
  const normalise = (text: string) => oneLine(text).replace(/\.$/, '');
  return normalise(a) === normalise(b);
}
