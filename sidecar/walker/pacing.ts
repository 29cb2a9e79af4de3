import type { Conversation } from '../conversations/catalogue';
import { keysOf, messagesOf, shownText, type TurnSegment } from './turns';

/** With more owed turns than this, the distiller may not wait. */
const MAX_WAITING_TURNS = 12;

export interface DueWalk {
  /** The key of the last message to take. */
  until: string;
  mayWait: boolean;
}

/** Decides whether a live conversation is due a walk, and up to which message. */
export function dueWalk(
  { replying, compacted, waited }: Pick<Conversation, 'replying' | 'compacted' | 'waited'>,
  segments: readonly TurnSegment[],
  everyTurns: number,
  forced: boolean,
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
    .filter((segment) => messagesOf([segment]).some((one) => shownText(one) !== ''));
  return fresh.length >= everyTurns ? { until, mayWait: ready.length <= MAX_WAITING_TURNS } : undefined;
}
