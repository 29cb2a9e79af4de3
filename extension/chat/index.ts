import * as vscode from 'vscode';
import type { Host } from '../host';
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
export function registerChat(host: Host, { chat, lm }: OptionalApi = vscode): void {
  const receipts = new Receipts();
  if (lm?.registerTool) registerMemoryTools(host);
  if (lm?.registerLanguageModelChatProvider) registerProvider(host, receipts);
  if (!lm?.selectChatModels) return;
  const offerModel = offerEditorModels(host);
  if (chat?.createChatParticipant && lm.invokeTool) registerParticipant(host, receipts, offerModel);
}
