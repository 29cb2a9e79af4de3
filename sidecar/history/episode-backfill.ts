import type { Core } from '../core/core';
import type { Feature } from '../core/feature';
import { failureOf } from '../protocol/errors';
import { backfillEpisodes } from '../walker/episodes/backfill';

/** Once a project's store is opened, gives episodes in the background to the history that was filed without them. */
export function episodeBackfill({ memories, log }: Core): Feature {
  const running = new Set<Promise<void>>();
  const stopping = new AbortController();
  memories.onOpen((memory, address) => {
    if (memory.store.count('SELECT count(*) FROM episodes_owed') === 0) return;
    const work: Promise<void> = memories
      .use(address, (open) => backfillEpisodes(open, stopping.signal))
      .catch((error: unknown) => log('episodes not recorded', { project: memory.id, code: failureOf(error).code }))
      .finally(() => running.delete(work));
    running.add(work);
  });
  return {
    busy: () => running.size > 0,
    async finish() {
      stopping.abort();
      await Promise.all(running);
    },
  };
}
