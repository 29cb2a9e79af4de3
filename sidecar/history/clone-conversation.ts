import { randomUUID } from 'node:crypto';
import type { Conversation } from '../conversations/catalogue';
import { titleOf } from '../conversations/titles';
import type { Memory } from '../memory/memory';
import { WaymarkError } from '../protocol/errors';
import { LONGEST_TITLE_CHARS } from '../protocol/history';
import { shorten } from '../text/shorten';
import { agentsOfTurns } from './turn-agents';
import { storedTurns, throughTurn } from './turns';

const COPY_SUFFIX = ' (copy)';

/** Returns the copy's key. Its messages keep their keys, so a turn is walked once for the copy and the original. */
export async function cloneConversation(memory: Memory, original: Conversation, turn?: number): Promise<string> {
  const { store, catalogue } = memory;
  const agentOf = agentsOfTurns(memory, original);
  const messages = throughTurn(await storedTurns(memory, original), turn).flatMap((copied) =>
    copied.map((message, index) => (index === 0 ? { ...message, agent: agentOf(copied) } : message)),
  );
  const [row] = store.all<{ cwd: string | null }>('SELECT cwd FROM conversations WHERE key = ?', [original.key]);
  if (!row) throw new WaymarkError('not-found', 'That conversation has just been deleted.');
  const title = shorten(titleOf(original), LONGEST_TITLE_CHARS - COPY_SUFFIX.length) + COPY_SUFFIX;
  const cwd = row.cwd ?? undefined;
  return store.transact(() => {
    const copy = { id: randomUUID(), source: 'waymark' as const, title, cwd, messages, replying: false, compacted: 0 };
    const { key } = catalogue.save(copy);
    catalogue.update(key, 'last_at', new Date().toISOString());
    return key;
  });
}
