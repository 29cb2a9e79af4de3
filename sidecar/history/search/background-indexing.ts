import { SegmentFiles } from '../../conversations/search-index/segment-files';
import type { Core } from '../../core/core';
import type { Feature } from '../../core/feature';
import { projectOf } from '../../memory/memories';
import type { Memory } from '../../memory/memory';
import { Forgotten } from '../../notes/forgotten';
import { failureOf } from '../../protocol/errors';
import { KeyedQueue } from '../../system/keyed-queue';
import { censorOf } from './rank-conversations';

/** How long a store must be left alone first, so that indexing does not slow an import or a run. */
const QUIET_MS = 10_000;

/** Indexes a project's conversations in the background when many are waiting, so that the next search need not. */
export function backgroundIndexing({ memories, projects, log }: Core): Feature {
  const timers = new Map<string, NodeJS.Timeout>();
  const queue = new KeyedQueue();
  const stopping = new AbortController();

  async function index(project: string): Promise<void> {
    try {
      await memories.useExisting([memories.ofProject(project), memories.ofUser()], async (open) => {
        const { conversationIndex } = open.find(({ id }) => id === project) ?? {};
        if (!conversationIndex?.isBehind) return;
        await conversationIndex.current(censorOf(new Forgotten(...open.map(({ store }) => store))), stopping.signal);
      });
    } catch (error) {
      if (!stopping.signal.aborted) log('conversations not indexed', { project, code: failureOf(error).code });
    }
  }

  function schedule({ id, scope }: Memory): void {
    if (scope === 'user' || projectOf(id) !== id || stopping.signal.aborted) return;
    clearTimeout(timers.get(id));
    timers.set(id, setTimeout(() => void queue.run('', () => index(id)), QUIET_MS).unref());
  }

  memories.onOpen(schedule);
  memories.onChange((memory, changes) => {
    schedule(memory);
    // A note of user scope may have been said in any project.
    if (memory.scope === 'user' && changes.some(({ table }) => table === 'tombstones'))
      for (const { id } of projects.list()) new SegmentFiles(memories.ofProject(id).file).removeAll();
  });
  return {
    async finish() {
      stopping.abort();
      timers.forEach(clearTimeout);
      await queue.finish();
    },
  };
}
