import { registerCommands, type ExtensionParts } from '../commands/registration';
import { conversationCommands } from './conversation-commands';
import { instructionCommands, registerInstructionsView } from './instructions-view';
import { ConversationTabs } from './conversation-tabs';

export function registerHistory(parts: ExtensionParts): void {
  const { host } = parts;
  registerCommands(host, conversationCommands(parts, new ConversationTabs(host)));
  registerCommands(host, instructionCommands(host));
  registerInstructionsView(host);
}
