import type { Conversation } from '../conversations/catalogue';
import { conversationInfo } from '../conversations/conversation-info';
import type { Memory } from '../memory/memory';
import { mapProse } from '../notes/episode-storage';
import { Forgotten } from '../notes/forgotten';
import { findNote } from '../notes/note-storage';
import { nameHash, tombstonesOf } from '../notes/tombstones';
import { WaymarkError } from '../protocol/errors';
import type { Handoff } from '../protocol/history';
import { findWork } from '../walker/episodes/find-work';
import { formatEpisode } from '../text/episode-text';
import { requireText } from './turns';

/** How many conversations are tried in search of one that holds any work. */
const CONVERSATIONS_TRIED = 20;

/** What was done in a conversation, filed or not. A stored episode is preferred, since a model may have worded it. */
export async function handoffOf(memory: Memory, conversation: Conversation): Promise<Handoff> {
  requireText(memory);
  const { store, catalogue, ledger } = memory;
  const hidden = ledger.privateMessageKeys(conversation.key);
  const forgotten = new Forgotten(store);
  const messages = (await catalogue.messages(conversation.key)).filter(({ key }) => !hidden.has(key));
  const keys = messages.map(({ key }) => key);
  const unfiled = ledger.unmarked(keys);
  const episodes = findWork(messages, new Set(keys)).pieces.flatMap(({ name, messages: own, described }) => {
    const note = findNote(store, name);
    if (note ? note.state !== 'active' : tombstonesOf(store, nameHash(name)).length > 0) return [];
    const isCurrent = !described || !own.some(({ key }) => unfiled.has(key));
    const sources = [{ conversation: conversation.id, messages: own.map(({ id }) => id) }];
    const allowed = (text: string) => forgotten.hideIn(text, sources, '');
    const body = note && isCurrent ? note.body : described && formatEpisode(mapProse(described.episode, allowed));
    return body ? { name: note?.name, date: own.at(-1)?.at ?? conversation.lastAt, body } : [];
  });
  return { conversation: conversationInfo(conversation, unfiled.size > 0), episodes };
}

/** The handoff of the latest conversation that holds any work, on this branch if it has any, and else on any. */
export async function latestHandoff(memory: Memory, branch?: string): Promise<Handoff> {
  const keys = memory.store.all<{ key: string }>(
    `SELECT key FROM conversations WHERE NOT private AND (coalesce(branch = ?1, 1) OR id IN (
       SELECT sources ->> '$[0].conversation' FROM versions WHERE kind = 'episode' AND branch = ?1))
     ORDER BY last_at DESC LIMIT ${CONVERSATIONS_TRIED}`,
    [branch],
  );
  for (const { key } of keys) {
    const handoff = await handoffOf(memory, memory.catalogue.resolve(key));
    if (handoff.episodes.length > 0) return handoff;
  }
  if (branch !== undefined) return latestHandoff(memory);
  throw new WaymarkError('not-found', 'No recent conversation here changed, found or settled anything. Name one.', {
    action: 'list-conversations',
  });
}
