import type { Conversation, DatedMessage } from '../conversations/catalogue';
import type { Memory } from '../memory/memory';
import { WaymarkError } from '../protocol/errors';
import { plural } from '../wording/format';
import type { ToolCall } from '../transcripts/transcript';
import type { ShownCall } from '../protocol/history';

/** Each user message starts a turn. */
export function groupIntoTurns(messages: readonly DatedMessage[]): DatedMessage[][] {
  const turns: DatedMessage[][] = [];
  for (const message of messages) {
    const open = message.role === 'user' ? undefined : turns.at(-1);
    if (open) open.push(message);
    else turns.push([message]);
  }
  return turns;
}

export function requireText({ catalogue }: Memory): void {
  if (!catalogue.text)
    throw new WaymarkError('bad-usage', "A store file keeps no conversation text. Use a project's own store.");
}

export async function storedTurns(memory: Memory, { key }: Conversation): Promise<DatedMessage[][]> {
  requireText(memory);
  return groupIntoTurns(await memory.catalogue.messages(key));
}

/** The first `number` turns. Throws if there are fewer. */
export function throughTurn(turns: DatedMessage[][], number = turns.length): DatedMessage[][] {
  if (number <= turns.length) return turns.slice(0, number);
  throw new WaymarkError('bad-usage', `There is no turn ${number}. It has ${plural(turns.length, 'turn')}.`);
}

export function outcomeOf({ ok, declined }: ToolCall): ShownCall['outcome'] {
  if (declined) return 'declined';
  return ok === undefined ? undefined : ok ? 'ok' : 'failed';
}
