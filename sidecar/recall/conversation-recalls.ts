import type { Conversation } from '../conversations/catalogue';
import type { RecallRecord } from '../protocol/evidence';

/** Whether a recall was for this conversation, in its own agent, through the gateway or continued in `@waymark`. */
export function isRecallOf({ id, source }: Conversation): (record: RecallRecord) => boolean {
  return ({ conversation: ref }) =>
    ref?.id === id && (ref.source === 'waymark' || (ref.source === 'plain') === (source === 'plain'));
}
