import { infoOf, type Conversation, type DatedMessage } from '../conversations/catalogue';
import type { Effects } from '../conversations/ledger';
import type { Memory } from '../memory/memory';
import type { Bill } from '../protocol/bill';
import type { Failure } from '../protocol/errors';
import type { ShownConversation, ShownMessage, ShownTurn } from '../protocol/history';
import type { Chip } from '../protocol/walks';
import type { RecallLog } from '../recall/log';
import { footprintOf, hasEffects, labelOf } from '../walker/footprint';
import { recallsByTurn } from './recalls';
import { inTurns, outcomeOf, requireText } from './turns';

/** A conversation with all that memory did in it. `growing` is a reply that has not ended. */
export async function showConversation(
  memory: Memory,
  recallLog: RecallLog,
  conversation: Conversation,
  growing: readonly DatedMessage[] = [],
): Promise<ShownConversation> {
  requireText(memory);
  const { key } = conversation;
  const stored = await memory.catalogue.messages(key);
  const held = new Set(stored.map((message) => message.key));
  const turns = inTurns([...stored, ...growing.filter((message) => !held.has(message.key))]);
  const recalls = recallsByTurn(recallLog, conversation, turns);
  const chips = chipsByMessage(memory, key);
  const owed = memory.ledger.owed().has(key);
  const notices = memory.store.all<Failure & { at: string; standing: number }>(
    'SELECT code, message, at, standing FROM notices WHERE conversation = ? ORDER BY at',
    [key],
  );
  return {
    ...infoOf(conversation, owed),
    turns: turns.map((messages, index) => ({
      number: index + 1,
      messages: messages.map(shown),
      files: filesOf(messages),
      recalls: recalls.get(index) ?? [],
      chips: messages.flatMap((message) => chips.get(message.key) ?? []),
      interrupted: messages.some(({ interrupted }) => interrupted) || undefined,
    })),
    notices: notices.map((notice) => ({ ...notice, standing: owed && notice.standing === 1 })),
  };
}

function shown({ id, role, text, at, call }: DatedMessage): ShownMessage {
  const shownCall = call && { name: call.name, command: call.command, paths: call.paths, outcome: outcomeOf(call) };
  return { id, role, text, at, call: shownCall };
}

function filesOf(messages: DatedMessage[]): ShownTurn['files'] {
  const files = new Map<string, boolean>();
  for (const { call } of messages) {
    if (!call || call.declined || call.ok === false) continue;
    for (const path of call.paths ?? []) files.set(path, call.wrote === true || files.get(path) === true);
  }
  return [...files].map(([path, wrote]) => ({ path, wrote }));
}

/** By the key of the last message that each walk took here. A copy shows the walks of the turns that it shares. */
function chipsByMessage(memory: Memory, conversation: string): Map<string, Chip[]> {
  type Row = Record<'id' | 'conversation' | 'message' | 'distiller' | 'at' | 'footprint' | 'bill' | 'last', string>;
  const rows = memory.store.all<Row>(
    `SELECT walks.*, messages.key AS last, max(position) FROM messages
     JOIN ledger ON ledger.message = messages.key JOIN walks ON walks.id = ledger.walk
     WHERE messages.conversation = ? AND footprint IS NOT NULL GROUP BY walks.id ORDER BY walks.id`,
    [conversation],
  );
  const chips = new Map<string, Chip[]>();
  for (const { id, message, distiller, at, last, ...row } of rows) {
    const footprint = footprintOf(memory, JSON.parse(row.footprint) as Effects);
    if (!hasEffects(footprint)) continue;
    const label = labelOf(memory, row.conversation);
    const bill = JSON.parse(row.bill) as Bill;
    const chip = { id, project: memory.id, conversation: label, message, at, distiller, footprint, bill };
    chips.set(last, [...(chips.get(last) ?? []), chip]);
  }
  return chips;
}
