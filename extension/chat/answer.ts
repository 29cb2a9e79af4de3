import { randomUUID } from 'node:crypto';
import type { ChatMessage } from '../../sidecar/protocol/chat';
import { failureOf } from '../../sidecar/protocol/errors';
import { readAttachments } from './attachments';
import { BYTES_PER_TOKEN } from './context-window';
import { continuedTurns } from './continuing';
import { standingInstructions } from './instructing';
import type { OfferModel } from './models/editor-models';
import type { Receipts } from './models/receipts';
import { showNews } from './news';
import { earlierTurns, personsMessage } from './prompt';
import { recallFor } from './recalling';
import type { Exchange } from './record';
import { remark, showProblem, TURN_ON } from './remarks';
import { replyInRounds } from './rounds';
import { Storing } from './storing';
import type { Confirmations } from './tools/confirmations';
import { toolsFor } from './tools/toolbox';
import type { Turn } from './turn';
import { within } from './waiting';

const STORE_DEADLINE_MS = 2000;

interface Parts {
  receipts: Receipts;
  confirmations: Confirmations;
  offerModel: OfferModel;
}

/** Answers a message: recall, store it, let the model work, and hand the turn to the walker without waiting for it. */
export async function answer(turn: Turn, { receipts, confirmations, offerModel }: Parts): Promise<void> {
  const { request, stream, conversation, record, signal } = turn;
  if (turn.prompt.trim() === '' && request.references.length === 0) {
    remark(
      stream,
      'Ask about this project, or use `/remember`, `/recall`, `/forget`, `/sleep`, `/memory`, `/instruction` or `/continue`.',
    );
    return;
  }
  showNews(turn);
  const exchange: Exchange = { turn: randomUUID(), recalled: [], lookedUp: [], reply: '' };
  record.exchange = exchange;
  const storing = new Storing(turn, exchange.turn, offerModel);
  const messages: ChatMessage[] = [];
  try {
    const [recollection, standing] = await Promise.all([recallFor(turn), standingInstructions(turn)]);
    exchange.recalled = recollection.notes.map(({ name, ...note }) => note);
    exchange.recall = recollection.recall;
    exchange.time = recollection.time;
    const stored = await within(STORE_DEADLINE_MS, signal, storing.begin());
    if (stored instanceof Error && recollection.outcome !== 'failed') {
      showProblem(stream, 'This turn is not being stored.', failureOf(stored));
    }

    const attachments = await readAttachments(turn, (request.model.maxInputTokens * BYTES_PER_TOKEN) / 2);
    messages.push(personsMessage(recollection.block, recollection.time, attachments, turn.prompt));
    const facts = await replyInRounds(turn, {
      standing,
      earlier: [...(await continuedTurns(turn)), ...earlierTurns(turn, recollection)],
      tools: toolsFor(turn, {
        memory: recollection.outcome !== 'off',
        confirm: storing.noting(confirmations.in(turn)),
        lookedUp: exchange.lookedUp,
      }),
      receipts,
      messages,
      storing,
    });

    const { off, deleted } = stored instanceof Error ? {} : (stored ?? {});
    if (deleted) facts.push('not stored, since this conversation was deleted');
    if (recollection.outcome === 'off')
      facts.push(off !== undefined || !turn.target ? 'memory is off' : 'recall is off');
    if (recollection.outcome === 'shadow') facts.push('recall is only logged');
    remark(stream, `_${facts.join(' · ')}_`);
    if (turn.past.length === 0 && off && off !== 'turned-off' && off !== 'consent-withdrawn') stream.button(TURN_ON);
  } finally {
    exchange.reply = storing.steps.flatMap((step) => ('text' in step ? step.text : [])).join('\n\n');
    if (messages.length > 0) conversation.sent.set(exchange.turn, messages);
    storing.end();
  }
}
