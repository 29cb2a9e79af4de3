import * as vscode from 'vscode';
import type { Host } from '../host';
import type { ChatAvailability } from './availability';
import { offerEditorModels } from './models/editor-models';
import { registerProvider } from './models/provider';
import { Receipts } from './models/receipts';
import { registerParticipant } from './participant';
import { registerMemoryTools } from './tools/memory-tools';

/** Editors that are built on VS Code leave out parts of its API, whatever version they claim. */
interface OptionalApi {
  chat?: Partial<typeof vscode.chat>;
  lm?: Partial<typeof vscode.lm>;
}

/** Registers each part of chat that this editor has the API for. */
export function registerChat(host: Host, availability: ChatAvailability, { chat, lm }: OptionalApi = vscode): void {
  const receipts = new Receipts();
  if (lm?.registerTool) registerMemoryTools(host);
  if (lm?.registerLanguageModelChatProvider) registerProvider(host, receipts);
  if (!lm?.selectChatModels) return;
  const offerModel = offerEditorModels(host);
  if (!chat?.createChatParticipant || !lm.invokeTool) return;
  try {
    registerParticipant(host, receipts, offerModel);
  } catch (error) {
    // An editor may keep the function and refuse the call. The rest of the extension must still start.
    console.warn('Waymark has no chat participant in this editor.', error);
    return;
  }
  availability.registered = true;
  host.context.subscriptions.push(availability.watch());
}
