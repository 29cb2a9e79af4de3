import { randomUUID } from 'node:crypto';
import type { ChatMessage, ChatStep } from '../../sidecar/protocol/chat';
import { failureOf } from '../../sidecar/protocol/errors';
import type { Result } from '../../sidecar/protocol/methods';
import { readAttachments } from './attachments';
import { BYTES_PER_TOKEN } from './context-window';
import type { OfferModel } from './models/editor-models';
import { seatNameOf } from './models/provider';
import type { Receipts } from './models/receipts';
import { showNews } from './news';
import { earlierTurns, personsMessage } from './prompt';
import { recallFor } from './recalling';
import type { Exchange } from './record';
import { plain, remark, TURN_ON } from './remarks';
import { replyInRounds } from './rounds';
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
  if (request.prompt.trim() === '' && request.references.length === 0) {
    remark(stream, 'Ask about this project, or use `/remember`, `/recall`, `/forget`, `/sleep` or `/memory`.');
    return;
  }
  showNews(turn);
  const exchange: Exchange = { turn: randomUUID(), recalled: [], lookedUp: [], reply: '' };
  record.exchange = exchange;
  const store = storing(turn, exchange.turn, offerModel);
  const messages: ChatMessage[] = [];
  const steps: ChatStep[] = [];
  try {
    const recollection = await recallFor(turn);
    exchange.recalled = recollection.notes.map(({ name, ...note }) => note);
    exchange.recall = recollection.recall;
    exchange.time = recollection.time;
    const stored = await within(STORE_DEADLINE_MS, signal, store());
    if (stored instanceof Error && recollection.outcome !== 'failed') {
      remark(stream, `$(warning) **This turn is not being stored.** ${plain(failureOf(stored).message)}`);
    }

    const attachments = await readAttachments(turn, (request.model.maxInputTokens * BYTES_PER_TOKEN) / 2);
    messages.push(personsMessage(recollection.block, recollection.time, attachments, request.prompt));
    const facts = await replyInRounds(turn, {
      earlier: earlierTurns(turn, recollection),
      tools: toolsFor(turn, { memory: recollection.outcome !== 'off', confirmations, lookedUp: exchange.lookedUp }),
      receipts,
      messages,
      steps,
    });

    const off = stored instanceof Error ? undefined : stored?.off;
    if (recollection.outcome === 'off')
      facts.push(off !== undefined || !turn.target ? 'memory is off' : 'recall is off');
    if (recollection.outcome === 'shadow') facts.push('recall is only logged');
    remark(stream, `_${facts.join(' · ')}_`);
    if (turn.past.length === 0 && off && off !== 'turned-off' && off !== 'consent-withdrawn') stream.button(TURN_ON);
  } finally {
    exchange.reply = steps.flatMap((step) => ('text' in step ? step.text : [])).join('\n\n');
    if (messages.length > 0) conversation.sent.set(exchange.turn, messages);
    void store(steps);
  }
}

/** Stores the turn as far as it has got, each call after the one before. A failure is returned, and shown on the pill. */
function storing({ host, request, target, conversation }: Turn, id: string, offerModel: OfferModel) {
  const said = { conversation: conversation.id, turn: id, at: new Date().toISOString(), prompt: request.prompt };
  let last: Promise<Result<'chat/store'> | Error | undefined> = Promise.resolve(undefined);
  return (reply?: ChatStep[]) =>
    (last = last.then(async () => {
      if (!target) return undefined;
      try {
        if (reply) await offerModel(request.model);
        const stored = await host.request('chat/store', { ...said, target, reply, model: seatNameOf(request.model) });
        host.warn('chat');
        return stored;
      } catch (error) {
        host.warn('chat', `The last @waymark turn was not stored. ${failureOf(error).message}`);
        return error instanceof Error ? error : undefined;
      }
    }));
}
