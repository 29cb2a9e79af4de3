import type { Conversation } from '../../conversations/catalogue';
import type { RecallRecord } from '../../protocol/evidence';

/** Matches a conversation's log records, whether made by its own agent, by the gateway or by `@waymark`. */
export function isRecallOf({ id, source }: Conversation): (record: Pick<RecallRecord, 'conversation'>) => boolean {
  return ({ conversation: ref }) =>
    ref?.id === id && (ref.source === 'waymark' || (ref.source === 'plain') === (source === 'plain'));
}
