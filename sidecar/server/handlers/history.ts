import { infoOf, listOf, type Conversation } from '../../conversations/catalogue';
import { cloneConversation, turnsToContinue } from '../../history/continuing';
import { deleteConversation } from '../../history/deleting';
import { memoryThen } from '../../history/memory-then';
import { searchHistory } from '../../history/searching';
import { showConversation } from '../../history/showing';
import { requireText } from '../../history/turns';
import type { Memory } from '../../memory/memory';
import type { historyMethods } from '../../protocol/history';
import type { Target } from '../../protocol/table';
import { sha256 } from '../../system/ids';
import { instructionHandlers } from '../../instructions/instructions';
import type { Services } from '../services';
import type { Call, HandlersOf } from './types';

export function historyHandlers(services: Services): HandlersOf<typeof historyMethods> {
  const { targets, tailer, live, privacy, history } = services;
  const info = ({ catalogue, ledger }: Memory, key: string) => infoOf(catalogue.named(key), ledger.owed().has(key));

  /** A window follows the agents' files already, and asks too often to have them looked at each time. */
  async function freshen(memory: Memory, { client }: Call): Promise<void> {
    await history.replies.recovered;
    if (!client.attached.has(memory.id)) await tailer.refreshIfOn(memory);
  }

  function about<T>(
    { target, conversation: name }: { target: Target; conversation: string },
    call: Call,
    work: (memory: Memory, conversation: Conversation) => T | Promise<T>,
  ): Promise<T> {
    return targets.existing(target, `conversation "${name}"`, async (memory) => {
      await freshen(memory, call);
      return work(memory, memory.catalogue.named(name));
    });
  }

  return {
    ...instructionHandlers(services),
    'history/watch': ({ target, known }) =>
      targets.read(target, (memory) => {
        const revision = memory ? history.revisionOf(memory) : '';
        return revision === known ? { revision } : { revision, conversations: memory ? listOf(memory) : [] };
      }),
    'history/search': ({ target, query, limit }, call) =>
      targets.read(target, async (memory) => {
        if (!memory) return { conversations: [], more: false };
        await freshen(memory, call);
        return searchHistory(memory, query, limit, call.signal);
      }),
    'history/show': (params, call) =>
      about(params, call, async (memory, found) => {
        const conversation = await showConversation(
          memory,
          services.recallLogs.of(memory.id),
          found,
          history.replies.growing(memory.id, found.key),
        );
        const revision = sha256(JSON.stringify(conversation));
        return revision === params.known ? { revision } : { revision, conversation };
      }),
    'history/memory': (params, call) => about(params, call, (memory, found) => memoryThen(memory, found, params.turn)),
    'history/rename': (params, call) =>
      about(params, call, (memory, { key }) => {
        requireText(memory);
        memory.catalogue.rename(key, params.title);
        return info(memory, key);
      }),
    'history/clone': (params, call) =>
      about(params, call, async (memory, found) => {
        privacy.requireOpen(found.key);
        return info(memory, await cloneConversation(memory, found, params.turn));
      }),
    'history/delete': (params, call) =>
      about(params, call, (memory, found) => {
        if (!params.dryRun) {
          live.cancel(memory.id, found.key);
          history.replies.drop(memory.id, found.key);
        }
        return deleteConversation(memory, privacy, found, params);
      }),
    'history/context': (params, call) =>
      about(params, call, async (memory, found) => {
        privacy.requireOpen(found.key);
        return { conversation: info(memory, found.key), ...(await turnsToContinue(memory, found, params.through)) };
      }),
  };
}
