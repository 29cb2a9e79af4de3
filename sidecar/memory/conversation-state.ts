import type { ConversationRef } from '../protocol/recall';
import type { Memory } from './memory';

/** What our stored copy of a conversation tells recall. */
export interface ConversationState {
  private: boolean;
  /** The key of the last message before its latest compaction. */
  mark?: string;
  repliedAt?: string;
  lastReply: () => Promise<string | undefined>;
}

export function conversationState(
  { store, catalogue }: Memory,
  { source, id }: ConversationRef,
): ConversationState | undefined {
  const [found] = store.all<{ key: string; compacted: string | null; private: number }>(
    'SELECT key, compacted, private FROM conversations WHERE source = ? AND id = ? ORDER BY last_at DESC LIMIT 1',
    [source, id],
  );
  if (!found) return undefined;
  const [reply] = store.all<{ key: string; at: string }>(
    `SELECT key, at FROM messages WHERE conversation = ? AND role = 'assistant' ORDER BY position DESC LIMIT 1`,
    [found.key],
  );
  return {
    private: found.private === 1,
    mark: found.compacted ?? undefined,
    repliedAt: reply?.at,
    lastReply: async () => reply && (await catalogue.text?.read(found.key))?.get(reply.key)?.text,
  };
}
