/** A chat shows its `/continue` message and is titled by it, so that names a conversation by its title, not its id. */
import type { ConversationInfo } from '../../sidecar/protocol/conversations';
import type { ConversationAddress } from '../../webview/shared/messages';

/** The names that this window has given out. */
const given = new Map<string, ConversationAddress>();

/** A title without the characters that start a mention or a command. */
export function typeableTitle(title: string): string {
  return title.replace(/[#@/\\\s]+/g, ' ').trim() || 'Conversation';
}

/** The argument for `/continue`: the title, with a number if another conversation has been given that name. */
export function nameToContinue({ key, title }: ConversationInfo, cwd: string): string {
  for (let number = 1; ; number++) {
    const name = typeableTitle(title) + (number === 1 ? '' : ` (${number})`);
    const holder = given.get(name) ?? { conversation: key, cwd };
    if (holder.conversation !== key || holder.cwd !== cwd) continue;
    given.set(name, holder);
    return name;
  }
}

export function conversationNamed(name: string): ConversationAddress | undefined {
  return given.get(name);
}
