import { wasDeleted } from '../conversations/tombstones';
import type { ConversationRef } from '../protocol/recall';
import type { Memory } from '../memory/memory';
import { isScrubDue } from '../memory/scrub-store';

/** What recall needs from the stored copy of a conversation. */
export interface ConversationState {
  private: boolean;
  /** The key of the last message before its latest compaction. */
  compactionKey?: string;
  repliedAt?: string;
  lastReply: () => Promise<string | undefined>;
}

/** A deleted conversation counts as private, which keeps its prompts out of the recall log. */
const DELETED: ConversationState = { private: true, lastReply: () => Promise.resolve(undefined) };

export function conversationState(
  { store, catalogue }: Memory,
  { source, id }: ConversationRef,
): ConversationState | undefined {
  const [found] = store.all<{ key: string; compacted: string | null; private: number }>(
    // `@waymark` can continue any agent's conversation, so its id matches every source.
    `SELECT key, compacted, private FROM conversations WHERE ?1 IN (source, 'waymark') AND id = ?2
     ORDER BY last_at DESC LIMIT 1`,
    [source, id],
  );
  if (!found) return wasDeleted(store, { source, id }) ? DELETED : undefined;
  const [reply] = store.all<{ key: string; at: string }>(
    `SELECT key, at FROM messages WHERE conversation = ? AND role = 'assistant' ORDER BY position DESC LIMIT 1`,
    [found.key],
  );
  return {
    private: found.private === 1,
    compactionKey: found.compacted ?? undefined,
    repliedAt: reply?.at,
    lastReply: async () =>
      reply && !isScrubDue(store) ? (await catalogue.text?.read(found.key))?.get(reply.key)?.text : undefined,
  };
}
