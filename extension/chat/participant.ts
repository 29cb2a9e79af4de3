import * as vscode from 'vscode';
import { WaymarkError } from '../../sidecar/protocol/errors';
import { advise } from '../../webview/shared/fixes';
import { buttonCommand } from '../fix-button';
import { plainLabel } from '../plain-text';
import type { Host } from '../host';
import { answer } from './answer';
import { attachedUris } from './attachments';
import { runSlashCommand } from './slash-commands';
import { ChatSessions, conversationIdFor } from './chat-sessions';
import type { OfferModel } from './models/editor-models';
import { VENDOR } from './models/provider';
import type { Receipts } from './models/receipts';
import { followupsFor, listenForWalkResults } from './walk-results';
import { readHistory, recordOf, type TurnRecord } from './turn-record';
import { CHECK_MODEL } from './notices';
import { registerConfirmationTools } from './tools/confirmations';
import { EditHistory } from './tools/edit-history';
import type { ParticipantTurn } from './participant-turn';
import { toAbortSignal } from './cancellation';

export function registerParticipant(host: Host, receipts: Receipts, offerModel: OfferModel): void {
  const conversations = new ChatSessions();
  const editHistory = new EditHistory();

  const participant = vscode.chat.createChatParticipant('waymark.chat', async (request, context, stream, token) => {
    const { latest, past } = readHistory(context);
    const conversation = conversations.open(latest?.conversation ?? conversationIdFor(request));
    conversation.followups = [];
    // A conversation stays with the project that it began in, whichever folder is in focus later.
    const resource = latest?.cwd === undefined ? attachedUris(request)[0] : vscode.Uri.file(latest.cwd);
    const target = vscode.workspace.isTrusted ? host.target(resource) : undefined;
    const { alsoProjects = [], instructions, continues, carved } = latest ?? {};
    const record: TurnRecord = {
      conversation: conversation.id,
      cwd: target?.cwd,
      alsoProjects,
      instructions,
      continues,
      carved,
    };
    const turn: ParticipantTurn = {
      host,
      request,
      prompt: request.prompt,
      stream,
      token,
      signal: toAbortSignal(token),
      conversation,
      target,
      past,
      record,
    };
    const metadata = { waymark: record };
    try {
      const prompt = request.command === undefined ? request.prompt : await runSlashCommand(turn);
      if (prompt !== undefined) await answer({ ...turn, prompt }, { receipts, editHistory, offerModel });
      return { metadata };
    } catch (error) {
      if (token.isCancellationRequested) return { metadata };
      const fix = error instanceof WaymarkError ? error.fix : undefined;
      const { message, button } = advise({ message: error instanceof Error ? error.message : String(error), fix });
      if (button) stream.button(buttonCommand(button));
      else if (record.exchange && request.model.vendor === VENDOR) stream.button(buttonCommand(CHECK_MODEL));
      return { metadata, errorDetails: { message: plainLabel(message) } };
    }
  });
  participant.iconPath = new vscode.ThemeIcon('bookmark');
  participant.followupProvider = {
    provideFollowups(result, _context, token) {
      const record = recordOf(result);
      const conversation = record && conversations.find(record.conversation);
      if (!conversation) return [];
      return record.exchange ? followupsFor(conversation, toAbortSignal(token)) : conversation.followups;
    },
  };
  host.context.subscriptions.push(
    participant,
    editHistory,
    ...registerConfirmationTools(),
    ...listenForWalkResults(host, conversations),
  );
}
