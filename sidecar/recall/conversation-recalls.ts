import type { Conversation } from '../conversations/catalogue';
import type { RecallRecord } from '../protocol/evidence';
import type { RecallLog } from './log';

/** Whether a recall was for this conversation, in its own agent, through the gateway or continued in `@waymark`. */
export function isRecallOf({ id, source }: Conversation): (record: RecallRecord) => boolean {
  return ({ conversation: ref }) =>
    ref?.id === id && (ref.source === 'waymark' || (ref.source === 'plain') === (source === 'plain'));
}

/** Takes a conversation's recalls, and with them its prompts, out of its project's log. */
export function dropRecalls(log: RecallLog | undefined, conversation: Conversation): void {
  log?.drop(isRecallOf(conversation));
}
