/**
 * `history/` is what a user does with stored conversations: list, show, search, rename, clone, delete and continue them
 * in `@waymark`. It combines them with notes, walks and recalls. `conversations/`, far below it, only stores them.
 */
import type { Conversation } from '../conversations/catalogue';
import { conversationInfo, listConversations } from '../conversations/conversation-info';
import type { Client } from '../core/clients';
import { worktreeOf } from '../core/worktrees';
import { Forgotten } from '../notes/forgotten';
import { setEpisodesHidden } from '../notes/withdraw-versions';
import { checkedOutBranch } from '../projects/checked-out-branch';
import { handoffOf, latestHandoff } from './handoff';
import type { Memory } from '../memory/memory';
import type { ConversationInfo } from '../protocol/conversations';
import { failureOf } from '../protocol/errors';
import type { CheckedParams, Result } from '../protocol/methods';
import type { Target } from '../protocol/method-schema';
import type { RecallServices } from '../recall';
import { newId, sha256 } from '../system/ids';
import { cloneConversation } from './clone-conversation';
import { turnsToContinue } from './model-context';
import { deleteConversation, finishDeletions } from './delete-conversation';
import { notesAtTurn } from './notes-at-turn';
import { OpenTurns } from './chat/open-turns';
import { searchHistory } from './search/search-history';
import { noticeHistory } from '../walker/notices';
import { showConversation } from './show-conversation';
import { requireText } from './turns';

/** The tables that the list of conversations is made from. */
const LIST_TABLES = ['conversations', 'messages', 'ledger'];

/** Answers the `history/*` methods. */
export class History {
  readonly openTurns: OpenTurns;
  /** For each store, an id that is replaced whenever its list of conversations may have changed. */
  private readonly revisions = new WeakMap<Memory, string>();
  private readonly cleanedUp = new WeakSet<Memory>();

  constructor(private readonly services: RecallServices) {
    this.openTurns = new OpenTurns(services);
    services.memories.onChange((memory, changes) => {
      if (changes.some(({ table }) => LIST_TABLES.includes(table))) this.revisions.delete(memory);
      this.finishDeletionsOnce(memory);
    });
  }

  list({ target }: CheckedParams<'history/list'>): Promise<Result<'history/list'>> {
    return this.services.targets.read(target, async (memory) => {
      if (!memory) return { conversations: [] };
      await this.services.tailer.refreshIfOn(memory);
      return { conversations: listConversations(memory) };
    });
  }

  watch({ target, known }: CheckedParams<'history/watch'>): Promise<Result<'history/watch'>> {
    return this.services.targets.read(target, (memory) => {
      const revision = memory ? this.revisionOf(memory) : '';
      return revision === known ? { revision } : { revision, conversations: memory ? listConversations(memory) : [] };
    });
  }

  search({ target, query, limit }: CheckedParams<'history/search'>, client: Client, signal: AbortSignal) {
    const { targets, memories } = this.services;
    return targets.read(target, async (memory) => {
      if (!memory) return { conversations: [], more: false };
      await this.refresh(memory, client);
      return memories.useExisting(target.db === undefined ? [memories.ofUser()] : [], (user) => {
        const forgotten = new Forgotten(...[memory, ...user].map(({ store }) => store));
        return searchHistory(memory, forgotten, query, limit, signal);
      });
    });
  }

  show(params: CheckedParams<'history/show'>, client: Client): Promise<Result<'history/show'>> {
    return this.withConversation(params, client, async (memory, found) => {
      const recallLog = this.services.recallLogs.of(memory.id);
      const conversation = {
        ...(await showConversation(memory, recallLog, found, this.openTurns.messagesIn(memory.id, found.key))),
        notices: noticeHistory(memory, this.services.seats, found.key),
      };
      const revision = sha256(JSON.stringify(conversation));
      return revision === params.known ? { revision } : { revision, conversation };
    });
  }

  notesAtTurn(params: CheckedParams<'history/memory'>, client: Client): Promise<Result<'history/memory'>> {
    return this.withConversation(params, client, (memory, found) => notesAtTurn(memory, found, params.turn));
  }

  rename(params: CheckedParams<'history/rename'>, client: Client): Promise<ConversationInfo> {
    return this.withConversation(params, client, (memory, { key }) => {
      requireText(memory);
      memory.catalogue.rename(key, params.title);
      return currentInfo(memory, key);
    });
  }

  setPrivate({ target, conversation, private: isPrivate }: CheckedParams<'history/private'>) {
    const { targets, tailer, privacy, live } = this.services;
    return targets.requireExisting(target, `conversation "${conversation}"`, async (memory) => {
      await tailer.refreshIfOn(memory);
      const { key } = memory.catalogue.resolve(conversation);
      privacy.mark(memory.catalogue, key, isPrivate);
      if (isPrivate) live.cancel(memory.id, key);
      else setEpisodesHidden(memory.store, key, false);
      return currentInfo(memory, key);
    });
  }

  clone(params: CheckedParams<'history/clone'>, client: Client): Promise<ConversationInfo> {
    return this.withConversation(params, client, async (memory, found) => {
      this.services.privacy.requireNotPrivate(found.key);
      return currentInfo(memory, await cloneConversation(memory, found, params.turn));
    });
  }

  delete(params: CheckedParams<'history/delete'>, client: Client): Promise<Result<'history/delete'>> {
    const { live, privacy } = this.services;
    return this.withConversation(params, client, (memory, found) => {
      if (!params.dryRun) {
        live.cancel(memory.id, found.key);
        this.openTurns.drop(memory.id, found.key);
      }
      return deleteConversation(memory, privacy, found, params);
    });
  }

  handoff(
    { target, conversation }: CheckedParams<'history/handoff'>,
    client: Client,
  ): Promise<Result<'history/handoff'>> {
    const { targets, privacy } = this.services;
    return targets.requireExisting(target, 'conversation', async (memory) => {
      await this.refresh(memory, client);
      if (conversation === undefined) {
        const checkout = (await worktreeOf(this.services, target))?.checkout;
        return latestHandoff(memory, checkout && checkedOutBranch(checkout));
      }
      const found = memory.catalogue.resolve(conversation);
      privacy.requireNotPrivate(found.key);
      return handoffOf(memory, found);
    });
  }

  modelContext(params: CheckedParams<'history/context'>, client: Client): Promise<Result<'history/context'>> {
    return this.withConversation(params, client, async (memory, found) => {
      this.services.privacy.requireNotPrivate(found.key);
      const conversation = currentInfo(memory, found.key);
      return { conversation, ...(await turnsToContinue(memory, found, params.through)) };
    });
  }

  private withConversation<T>(
    { target, conversation: name }: { target: Target; conversation: string },
    client: Client,
    work: (memory: Memory, conversation: Conversation) => T | Promise<T>,
  ): Promise<T> {
    return this.services.targets.requireExisting(target, `conversation "${name}"`, async (memory) => {
      await this.refresh(memory, client);
      return work(memory, memory.catalogue.resolve(name));
    });
  }

  /** An attached window skips the scan of the agents' files: they are followed for it already, and it asks often. */
  private async refresh(memory: Memory, client: Client): Promise<void> {
    await this.openTurns.recovered;
    if (!client.attached.has(memory.id)) await this.services.tailer.refreshIfOn(memory);
  }

  private revisionOf(memory: Memory): string {
    const revision = this.revisions.get(memory) ?? newId();
    this.revisions.set(memory, revision);
    return revision;
  }

  private finishDeletionsOnce(memory: Memory): void {
    if (this.cleanedUp.has(memory)) return;
    this.cleanedUp.add(memory);
    try {
      finishDeletions(memory);
    } catch (error) {
      this.services.log('deleted text not removed', { code: failureOf(error).code });
    }
  }
}

function currentInfo({ catalogue, ledger }: Memory, key: string): ConversationInfo {
  return conversationInfo(catalogue.resolve(key), ledger.owed().has(key));
}
