import { randomUUID } from 'node:crypto';
import { titleOf, type Conversation, type DatedMessage } from '../conversations/catalogue';
import type { Memory } from '../memory/memory';
import { WaymarkError } from '../protocol/errors';
import { LONGEST_TITLE_CHARS } from '../protocol/history';
import { shorten } from '../text/shorten';
import { outcomeOf, storedTurns, throughTurn } from './turns';

const COPY = ' (copy)';
const CALL_CHARS = 200;

/** Gives the copy's key. Its messages keep their keys, so a turn is walked once for the copy and the original. */
export async function cloneConversation(memory: Memory, original: Conversation, turn?: number): Promise<string> {
  const { store, catalogue } = memory;
  const messages = throughTurn(await storedTurns(memory, original), turn).flat();
  const [place] = store.all<{ cwd: string | null }>('SELECT cwd FROM conversations WHERE key = ?', [original.key]);
  if (!place) throw new WaymarkError('not-found', 'That conversation has just been deleted.');
  const title = shorten(titleOf(original), LONGEST_TITLE_CHARS - COPY.length) + COPY;
  const cwd = place.cwd ?? undefined;
  return store.transact(() => {
    const copy = { id: randomUUID(), source: 'waymark' as const, title, cwd, messages, replying: false, compacted: 0 };
    const { key } = catalogue.keep(copy);
    catalogue.update(key, 'last_at', new Date().toISOString());
    return key;
  });
}

/** The turns that a model is given, through the message with the key `through`. */
export async function turnsToContinue(memory: Memory, conversation: Conversation, through?: string) {
  const stored = await storedTurns(memory, conversation);
  const keys = stored.flat().map(({ key }) => key);
  const last = through !== undefined && keys.includes(through) ? through : (keys.at(-1) ?? '');
  const hidden = memory.ledger.hidden(conversation.key);
  const given = new Set(keys.slice(0, keys.indexOf(last) + 1).filter((key) => !hidden.has(key)));
  const turns = stored.map((turn) => turn.filter(({ key }) => given.has(key))).filter((turn) => turn.length > 0);
  return {
    through: last,
    turns: turns.map((turn) => ({
      prompt: turn.find(({ role }) => role === 'user')?.text ?? '',
      reply: turn.flatMap((message) => (message.role === 'user' ? [] : toldAgain(message))).join('\n\n'),
    })),
  };
}

/** Another agent's tools are not ours and their output was never kept, so a call is told in words. */
function toldAgain({ text, call }: DatedMessage): string {
  if (!call) return text;
  const subject = shorten(call.command ?? call.paths?.join(', ') ?? '', CALL_CHARS);
  const outcome = outcomeOf(call);
  return `[Used ${call.name}${subject && `: ${subject}`}${outcome && outcome !== 'ok' ? ` (${outcome})` : ''}]`;
}
