/** Takes a stored conversation to where the user goes on with it. */
import * as vscode from 'vscode';
import type { ConversationInfo } from '../../sidecar/protocol/conversations';
import { WaymarkError } from '../../sidecar/protocol/errors';
import type { Target } from '../../sidecar/protocol/method-schema';
import { type ChatAvailability, hasCommand, NEW_CHAT, NEW_LOCAL_CHAT, OPEN_CHAT } from '../chat/availability';
import { nameToContinue } from '../chat/continue-names';
import { answerOrCancel, notify } from '../commands/dialogs';
import type { Host } from '../host';
import { continuationText } from './continuation-text';

const IN_CHAT = { label: 'In a new chat', description: 'Its turns open your message' };
const BY_COPY = { label: 'In another agent', description: 'Its turns are copied, to paste there' };

/** Extensions cannot add turns to a chat, so this opens a new one and sends `/continue`. */
export async function continueWithParticipant(conversation: ConversationInfo, { cwd }: Target): Promise<void> {
  await vscode.commands.executeCommand(OPEN_CHAT);
  // A new chat may otherwise start on a harness that has no participants.
  await vscode.commands.executeCommand((await hasCommand(NEW_LOCAL_CHAT)) ? NEW_LOCAL_CHAT : NEW_CHAT);
  await vscode.commands.executeCommand(OPEN_CHAT, { query: `@waymark /continue ${nameToContinue(conversation, cwd)}` });
}

/** Without `@waymark`, the turns become the start of the user's next message. Nothing is sent until they send it. */
export async function continueAsText(
  host: Host,
  chat: ChatAvailability,
  { key, title }: ConversationInfo,
  target: Target,
) {
  const { turns } = await host.request('history/context', { target, conversation: key });
  if (turns.length === 0)
    throw new WaymarkError('not-found', 'All of that conversation is private, so none is passed on.');
  const query = continuationText(title, turns);
  const place = (await chat.hasChat())
    ? await answerOrCancel(vscode.window.showQuickPick([IN_CHAT, BY_COPY], { title: 'Continue the conversation' }))
    : BY_COPY;
  if (place === BY_COPY) {
    await vscode.env.clipboard.writeText(query);
    notify('Its turns are copied. Paste them into any agent.');
    return;
  }
  await vscode.commands.executeCommand(OPEN_CHAT);
  await vscode.commands.executeCommand(NEW_CHAT);
  await vscode.commands.executeCommand(OPEN_CHAT, { query, isPartialQuery: true });
}
