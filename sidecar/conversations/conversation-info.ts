/** Conversations as clients see them. */
import type { ConversationInfo } from '../protocol/conversations';
import type { Catalogue, Conversation } from './catalogue';
import type { Ledger } from './ledger';
import { titleOf } from './titles';

/** Newest first. */
export function listConversations({ catalogue, ledger }: { catalogue: Catalogue; ledger: Ledger }): ConversationInfo[] {
  const owed = ledger.owed();
  return catalogue
    .all()
    .map((one) => conversationInfo(one, owed.has(one.key)))
    .reverse();
}

export function conversationInfo(conversation: Conversation, owed: boolean): ConversationInfo {
  const { key, id, source, lastAt, path } = conversation;
  return {
    key,
    id,
    title: titleOf(conversation),
    source,
    date: lastAt,
    owed,
    private: conversation.private === 1,
    path: path ?? undefined,
  };
}
