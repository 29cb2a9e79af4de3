import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { DatedMessage } from '../conversations/catalogue';
import type { Effects } from '../conversations/ledger';
import type { Memory } from '../memory/memory';
import type { Payer } from '../models/money/meter';
import { versionsFrom, withdrawVersions } from '../notes/filing';
import { addBills, emptyBill, type Bill } from '../protocol/bill';
import { WaymarkError } from '../protocol/errors';
import type { Phase } from '../protocol/runs';
import { newId } from '../system/ids';
import { readTranscript } from '../transcripts/read';
import type { Transcript } from '../transcripts/transcript';
import { builtinDistiller } from './builtin';
import { Claims } from './walk-locks';
import type { Distilled, Distiller } from './distiller';
import { hasEffects } from './footprint';
import { groundAnswer } from './note-provenance';
import { requestFor } from './request';
import { stampAnswer } from './save-notes';
import {
  afterPiece,
  keysOf,
  messagesOf,
  nextPiece,
  shownText,
  stretchesOf,
  withToolSwitches,
  type Piece,
  type Stretch,
} from './turns';

const SMALLEST_PIECE_CHARS = 1000;

/** Which of a conversation's messages a walk is about. */
export interface Selection {
  memory: Memory;
  /** The conversation's key. */
  conversation: string;
  /** The tools whose memory switch is on. */
  tools: readonly string[];
  /** The text, for a store that keeps none. */
  transcript?: Transcript;
  /** Where the walk was asked for, which stands in for a transcript that records no folder. */
  folder?: string;
  /** Turns that began earlier are not even background. */
  since?: string;
  /** Marks from before this time do not count, and what those walks filed is replaced. */
  redoSince?: string;
}

export interface Walk extends Selection {
  distiller: Distiller;
  /** `onBill` is given the bill of the whole walk. */
  call: Payer;
  /** The key of the last message to take. */
  until?: string;
  mayWait?: boolean;
  onPhase?: (phase: Phase) => void;
  /** Called as each piece is committed, so what landed is known even if a later piece fails. */
  onLanded?: (effects: Effects) => void;
}

const claims = new WeakMap<Memory, Claims>();

/** The conversation's turns as a distiller may see them, owed or not. */
export async function turnsOf(selection: Selection): Promise<Stretch[]> {
  return select(selection, await load(selection));
}

async function load({ memory: { catalogue }, conversation, tools, transcript }: Selection): Promise<DatedMessage[]> {
  const path = catalogue.text || transcript ? null : catalogue.get(conversation)?.path;
  const read = path ? (await readTranscript({ path }, { shownTools: new Set(tools) })).transcript : transcript;
  return (await catalogue.messages(conversation, read)).map((message) => withToolSwitches(message, tools));
}

function select(
  { memory: { ledger }, conversation, since, redoSince }: Selection,
  messages: DatedMessage[],
): Stretch[] {
  const hidden = ledger.hidden(conversation);
  const visible = messages.filter((message) => !hidden.has(message.key));
  return stretchesOf(
    visible,
    ledger.unmarked(
      visible.map((message) => message.key),
      redoSince,
    ),
    since,
  );
}

/** Walks a conversation's unmarked turns, in as many pieces as the distiller needs. A piece that fails marks nothing. */
export async function walk(order: Walk): Promise<'filed' | 'waiting' | 'nothing-new'> {
  const { memory, conversation, call } = order;
  order.onPhase?.('reading');
  const all = await load(order);
  const messages = order.until ? all.slice(0, all.findIndex(({ key }) => key === order.until) + 1) : all;
  const turns = select(order, messages);
  const owed = keysOf(turns.filter((stretch) => stretch.owed));
  if (owed.length === 0) return 'nothing-new';

  const held = claims.get(memory) ?? new Claims();
  claims.set(memory, held);
  return held.holding([conversation, ...owed], call.signal, async (waited) => {
    let outcome: 'filed' | 'nothing-new' = 'nothing-new';
    let { capacityChars } = order.distiller;
    let spent = emptyBill();
    // The walk that held the claim may have marked some of these turns.
    let left = waited ? select(order, messages) : turns;
    let hidden = memory.ledger.hidden(conversation).size;
    for (let piece; (piece = nextPiece(left, capacityChars));) {
      // A conversation that has been deleted marks nothing, so its turns would be sent for ever.
      if (!memory.catalogue.get(conversation)) break;
      let bill = emptyBill();
      try {
        const landed = await walkPiece(order, piece, (soFar) => call.onBill?.(addBills(spent, (bill = soFar))));
        if (!landed) return 'waiting';
        outcome = 'filed';
        left = afterPiece(left, piece);
      } catch (error) {
        const sentChars = messagesOf(piece.turns).reduce((sum, message) => sum + shownText(message).length, 0);
        const tooLong = error instanceof WaymarkError && error.code === 'model-context';
        capacityChars = Math.floor(Math.min(capacityChars, sentChars) / 2);
        if (!tooLong || capacityChars < SMALLEST_PIECE_CHARS) throw error;
      }
      spent = addBills(spent, bill);
      await yieldTurn();
      const nowHidden = memory.ledger.hidden(conversation).size;
      if (nowHidden !== hidden) [left, hidden] = [select(order, messages), nowHidden];
    }
    return outcome;
  });
}

/** Gives false when the distiller says "not yet". */
async function walkPiece(order: Walk, piece: Piece, onBill: (bill: Bill) => void): Promise<boolean> {
  const { memory, distiller, call } = order;
  const { store } = memory;
  const keys = keysOf(piece.turns);
  const replaced = order.redoSince ? versionsFrom(store, keys) : new Set<string>();
  const mayWait = piece.last && order.mayWait === true;
  const nothingShown = distiller !== builtinDistiller && messagesOf(piece.turns).every((one) => shownText(one) === '');
  let bill = emptyBill();

  call.signal.throwIfAborted();
  order.onPhase?.('distilling');
  const answer: Distilled = nothingShown
    ? { kind: 'notes', notes: [], retire: [] }
    : await distiller.distil(requestFor(memory, piece, mayWait, replaced), {
        ...call,
        onBill: (soFar) => onBill((bill = soFar)),
      });
  call.signal.throwIfAborted();
  if (answer.kind === 'wait') {
    if (mayWait) return false;
    throw new WaymarkError(
      'bad-model-output',
      `${distiller.name} said "not yet" when it had to answer. Try again, or seat another model.`,
    );
  }

  order.onPhase?.('stamping');
  const grounds = await groundAnswer(order, piece, answer);
  call.signal.throwIfAborted();
  const conversation = memory.catalogue.get(order.conversation);
  if (!conversation || conversation.private) return true;
  const id = newId();
  const effects = store.transact(() => {
    if (call.run && replaced.size > 0) withdrawVersions(store, replaced, call.run);
    const done = stampAnswer({ store, walk: id, conversation, piece, grounds }, answer.notes, answer.retire);
    const message = messagesOf(piece.turns).findLast(({ role }) => role !== 'tool')?.id ?? '';
    const record = { id, conversation: conversation.key, message, distiller: distiller.name, run: call.run, bill };
    memory.ledger.mark({ ...record, effects: hasEffects(done) ? done : undefined }, keys);
    return done;
  });
  order.onLanded?.(effects);
  return true;
}
