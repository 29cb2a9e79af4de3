import type { Conversation } from '../conversations/catalogue';
import type { Memory } from '../memory/memory';
import type { Source } from '../protocol/kinds';
import { digest } from '../transcripts/digest';
import type { Message } from '../transcripts/transcript';

/**
 * Tells which agent took a turn, since a conversation that was continued or cloned holds the turns of several. A clone
 * records it. Otherwise a turn of `@waymark` is known by its key, and any other is that of the agent that began it.
 * Undefined for a turn that 0.1.0 cloned from a conversation which has since been deleted.
 */
export function agentsOfTurns(
  { catalogue }: Memory,
  conversation: Conversation,
): (turn: readonly Message[]) => Source | undefined {
  const related = [conversation, ...(conversation.source === 'waymark' ? catalogue.forksOf(conversation.key) : [])];
  const beganIn = related.find(({ source }) => source !== 'waymark')?.source;
  const isFromChat = ({ key, role, id }: Message) => related.some((one) => key === digest('waymark', role, one.id, id));
  return ([first]) => first && (first.agent ?? (isFromChat(first) ? 'waymark' : beganIn));
}
