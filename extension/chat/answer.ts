import { randomUUID } from 'node:crypto';
import type { ChatMessage } from '../../sidecar/protocol/chat';
import { failureOf } from '../../sidecar/protocol/errors';
import { readAttachments } from './attachments';
import { BYTES_PER_TOKEN } from './context-window';
import { continuedTurns } from './continue-conversation';
import { activeInstructions } from './user-instructions';
import type { OfferModel } from './models/editor-models';
import type { Receipts } from './models/receipts';
import { dropCuredFailure, showWalkResults } from './walk-results';
import { earlierTurns, userMessage } from './model-prompt';
import { recallForTurn } from './turn-recall';
import type { RecordedExchange } from './turn-record';
import { writeNotice, showProblem } from './notices';
import { TURN_ON } from '../../webview/shared/fixes';
import { buttonCommand } from '../fix-button';
import { runToolLoop } from './tool-loop';
import { TurnChanges } from './turn-changes';
import { TurnRecorder } from './turn-recorder';
import { confirmIn } from './tools/confirmations';
import type { EditHistory } from './tools/edit-history';
import { toolsFor } from './tools/tool-selection';
import type { ParticipantTurn } from './participant-turn';
import { withDeadline } from './cancellation';

const STORE_DEADLINE_MS = 2000;

interface AnswerServices {
  receipts: Receipts;
  editHistory: EditHistory;
  offerModel: OfferModel;
}

/**
 * Answers one message: recalls notes, stores the message, runs the model, and stores the reply. It does not wait for
 * the walk.
 */
export async function answer(
  turn: ParticipantTurn,
  { receipts, editHistory, offerModel }: AnswerServices,
): Promise<void> {
  const { request, stream, conversation, record, signal } = turn;
  if (turn.prompt.trim() === '' && request.references.length === 0) {
    writeNotice(
      stream,
      'Ask about this project, or use `/remember`, `/recall`, `/forget`, `/sleep`, `/memory`, `/instruction` or `/continue`.',
    );
    return;
  }
  dropCuredFailure(turn);
  showWalkResults(turn);
  const exchange: RecordedExchange = { turn: randomUUID(), recalled: [], lookedUp: [], reply: '' };
  record.exchange = exchange;
  const recorder = new TurnRecorder(turn, exchange.turn, offerModel);
  const messages: ChatMessage[] = [];
  let changes: TurnChanges | undefined;
  let offersMemory = false;
  try {
    const [recall, userInstructions] = await Promise.all([recallForTurn(turn), activeInstructions(turn)]);
    exchange.recalled = recall.notes.map(({ name, ...note }) => note);
    exchange.recall = recall.recall;
    exchange.time = recall.time;
    const storing = recorder.begin();
    changes = new TurnChanges(turn, exchange.turn, storing);
    const stored = await withDeadline(STORE_DEADLINE_MS, signal, storing);
    if (stored instanceof Error && recall.outcome !== 'failed') {
      showProblem(stream, 'This turn is not being stored.', failureOf(stored));
    }

    const attachments = await readAttachments(turn, (request.model.maxInputTokens * BYTES_PER_TOKEN) / 2);
    messages.push(userMessage(recall.block, recall.time, attachments, turn.prompt));
    const footer = await runToolLoop(turn, {
      userInstructions,
      earlier: [...(await continuedTurns(turn)), ...earlierTurns(turn, recall)],
      tools: toolsFor(turn, {
        memory: recall.outcome !== 'off',
        confirm: recorder.recordConfirmations(changes.afterCheckpoint(confirmIn(turn))),
        edits: changes.edits,
        lookedUp: exchange.lookedUp,
      }),
      receipts,
      messages,
      recorder,
    });

    const { off, deleted } = stored instanceof Error ? {} : (stored ?? {});
    if (deleted) footer.push('not stored, since this conversation was deleted');
    if (recall.outcome === 'off') footer.push(off !== undefined || !turn.target ? 'memory is off' : 'recall is off');
    if (recall.outcome === 'shadow') footer.push('recall is only logged');
    writeNotice(stream, `_${footer.join(' · ')}_`);
    offersMemory = turn.past.length === 0 && off !== undefined && off !== 'turned-off' && off !== 'consent-withdrawn';
  } finally {
    changes?.offerRestore(editHistory);
    // Buttons go last, since newer editors fold away all that comes before the last stretch of text.
    if (offersMemory) stream.button(buttonCommand(TURN_ON));
    exchange.reply = recorder.steps.flatMap((step) => ('text' in step ? step.text : [])).join('\n\n');
    if (messages.length > 0) conversation.sentMessages.set(exchange.turn, messages);
    recorder.end();
  }
}
