import type { Conversation } from '../conversations/catalogue';
import { keysOf, messagesOf, shownText, type TurnSegment } from './turns';

/** With more owed turns than this, the distiller may not wait. */
const MAX_WAITING_TURNS = 12;

export interface DueWalk {
  /** The key of the last message to take. */
  until: string;
  mayWait: boolean;
}

/** The words of an approval, a thanks or a routine order. Any other word, such as "no" or "always", may matter. */
const ROUTINE_WORDS = new Set(
  `yes yep yeah y ok okay k sure fine good great nice perfect cool right lgtm looks sounds thanks thank you please pls
  go ahead on do it that this them the and then now too continue proceed carry keep going next done again retry try
  commit push run tests test changes`.split(/\s+/),
);
const TRIVIAL_WORDS = 8;

/** Whether all that the user said in a turn is something like "yes" or "commit it". */
function isTrivial(segment: TurnSegment): boolean {
  const said = messagesOf([segment]).filter(({ role }) => role === 'user');
  const words = said.flatMap(({ text }) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []);
  return said.length > 0 && words.length <= TRIVIAL_WORDS && words.every((word) => ROUTINE_WORDS.has(word));
}

/**
 * Decides whether a live conversation is due a walk, and up to which message. With `trivialTurnsRide`, a trivial turn
 * makes none due, and goes with the next.
 */
export function dueWalk(
  { replying, compacted, waited }: Pick<Conversation, 'replying' | 'compacted' | 'waited'>,
  segments: readonly TurnSegment[],
  everyTurns: number,
  forced: boolean,
  { trivialTurnsRide = false } = {},
): DueWalk | undefined {
  const owed = segments.filter((segment) => segment.owed);
  const mustWalk = forced || (compacted !== null && keysOf(owed).includes(compacted));
  const ready = mustWalk || !replying ? owed : owed.filter((segment) => segment !== segments.at(-1));
  const until = keysOf(ready).at(-1);
  if (until === undefined) return undefined;
  if (mustWalk) return { until, mayWait: false };

  const alreadyOffered = ready.findIndex((segment) => segment.messages.at(-1)?.key === waited) + 1;
  const fresh = ready
    .slice(alreadyOffered)
    .filter((segment) => messagesOf([segment]).some((one) => shownText(one) !== ''))
    .filter((segment) => !trivialTurnsRide || !isTrivial(segment));
  return fresh.length >= everyTurns ? { until, mayWait: ready.length <= MAX_WAITING_TURNS } : undefined;
}
