import { registerCommands, type Parts } from '../commands/command';
import { conversationCommands } from './commands';
import { instructionCommands, registerInstructionsView } from './instructions';
import { ConversationTabs } from './tabs';

export function registerHistory(parts: Parts): void {
  const { host } = parts;
  registerCommands(host, conversationCommands(parts, new ConversationTabs(host)));
  registerCommands(host, instructionCommands(host));
  registerInstructionsView(host);
}
