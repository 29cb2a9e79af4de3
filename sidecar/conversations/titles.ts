import { WaymarkError } from '../protocol/errors';
import { LONGEST_TITLE_CHARS } from '../protocol/history';
import { scrub } from '../text/scrub';
import type { Message } from '../transcripts/transcript';
import type { Conversation } from './catalogue';

/** A stored title is empty once it has been forgotten, and in a store file that keeps no text. */
export function titleOf({ title, firstAt }: Pick<Conversation, 'title' | 'firstAt'>): string {
  return title || `Conversation of ${firstAt.slice(0, 10)}`;
}

/** A title that the person gave, as one scrubbed line. */
export function cleanTitle(title: string): string {
  const line = scrub(title)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .toWellFormed();
  if (line === '' || line.length > LONGEST_TITLE_CHARS)
    throw new WaymarkError('bad-usage', `Give a title of 1 to ${LONGEST_TITLE_CHARS} characters.`);
  return line;
}

/** A title is mostly cut from the opening prompt, so the sentences that it begins are checked whole. */
export function unlessForgotten(
  title: string,
  messages: readonly Message[],
  quotesForgotten: (text: string) => boolean,
): string {
  const prompt = messages.find(({ role }) => role === 'user')?.text ?? '';
  const [opening = ''] = new RegExp(`^.{0,${title.length}}[^.!?\\n]{0,500}`, 's').exec(prompt) ?? [];
  return quotesForgotten(`${title}\n${opening}`) ? '' : title;
}
