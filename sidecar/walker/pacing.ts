import type { Conversation } from '../conversations/catalogue';
import { keysOf, messagesOf, shownText, type Stretch } from './turns';

/** Once more turns than this have piled up, the distiller has to answer. */
const MOST_WAITING_TURNS = 12;

export interface DueWalk {
  /** The key of the last message to take. */
  until: string;
  mayWait: boolean;
}

/** Says whether a live conversation is due a walk. Turns that are not due yet go in a later one. */
export function dueWalk(
  { replying, compacted, waited }: Pick<Conversation, 'replying' | 'compacted' | 'waited'>,
  stretches: readonly Stretch[],
  everyTurns: number,
  forced: boolean,
): DueWalk | undefined {
  const owed = stretches.filter((stretch) => stretch.owed);
  const must = forced || (compacted !== null && keysOf(owed).includes(compacted));
  const ready = must || !replying ? owed : owed.filter((stretch) => stretch !== stretches.at(-1));
  const until = keysOf(ready).at(-1);
  if (until === undefined) return undefined;
  if (must) return { until, mayWait: false };

  const offered = ready.findIndex((stretch) => stretch.messages.at(-1)?.key === waited) + 1;
  const fresh = ready.slice(offered).filter((stretch) => messagesOf([stretch]).some((one) => shownText(one) !== ''));
  return fresh.length >= everyTurns ? { until, mayWait: ready.length <= MOST_WAITING_TURNS } : undefined;
}
