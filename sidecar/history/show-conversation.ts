import type { Conversation, DatedMessage } from '../conversations/catalogue';
import { conversationInfo } from '../conversations/conversation-info';
import type { WalkEffects } from '../conversations/ledger';
import type { Memory } from '../memory/memory';
import type { Bill } from '../protocol/bill';
import type { ShownConversation, ShownMessage, ShownTurn } from '../protocol/history';
import type { Chip } from '../protocol/walks';
import type { RecallLog } from '../recall/log/recall-log';
import { footprintOf, hasEffects, conversationLabel } from '../walker/footprint';
import { recallsByTurn } from './recalls-by-turn';
import { agentsOfTurns } from './turn-agents';
import { groupIntoTurns, outcomeOf, requireText } from './turns';
import { spansToShow } from '../transcripts/voice';

/** A conversation's turns with their recalls and walks. `unfinished` has the messages of turns still open. */
export async function showConversation(
  memory: Memory,
  recallLog: RecallLog,
  conversation: Conversation,
  unfinished: readonly DatedMessage[] = [],
): Promise<Omit<ShownConversation, 'notices'>> {
  requireText(memory);
  const { key } = conversation;
  const stored = await memory.catalogue.messages(key);
  const storedKeys = new Set(stored.map((message) => message.key));
  const turns = groupIntoTurns([...stored, ...unfinished.filter((message) => !storedKeys.has(message.key))]);
  const recalls = recallsByTurn(recallLog, conversation, turns);
  const chips = chipsByMessage(memory, key);
  const agentOf = agentsOfTurns(memory, conversation);
  const owed = memory.ledger.owed().has(key);
  return {
    ...conversationInfo(conversation, owed),
    turns: turns.map((messages, index) => ({
      number: index + 1,
      agent: agentOf(messages),
      messages: messages.map(toShownMessage),
      files: filesOf(messages),
      recalls: recalls.get(index) ?? [],
      chips: messages.flatMap((message) => chips.get(message.key) ?? []),
      interrupted: messages.some(({ interrupted }) => interrupted) || undefined,
    })),
  };
}

function toShownMessage(message: DatedMessage): ShownMessage {
  const { id, role, text, at, call } = message;
  const shownCall = call && { name: call.name, command: call.command, paths: call.paths, outcome: outcomeOf(call) };
  return { id, role, text, spans: spansToShow(message), at, call: shownCall };
}

function filesOf(messages: DatedMessage[]): ShownTurn['files'] {
  const files = new Map<string, boolean>();
  for (const { call } of messages) {
    if (!call || call.declined || call.ok === false) continue;
    for (const path of call.paths ?? []) files.set(path, call.wrote === true || files.get(path) === true);
  }
  return [...files].map(([path, wrote]) => ({ path, wrote }));
}

/** Each walk's chip, by the key of the last message that it took here. A clone shows the walks of the turns it shares. */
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
    const footprint = footprintOf(memory, JSON.parse(row.footprint) as WalkEffects);
    if (!hasEffects(footprint)) continue;
    const label = conversationLabel(memory, row.conversation);
    const bill = JSON.parse(row.bill) as Bill;
    const chip = { id, project: memory.id, conversation: label, message, at, distiller, footprint, bill };
    chips.set(last, [...(chips.get(last) ?? []), chip]);
  }
  return chips;
}
