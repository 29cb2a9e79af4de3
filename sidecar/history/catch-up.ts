import type { Core } from '../core/core';
import { recutStoredTitles } from '../conversations/old-titles';
import type { Feature } from '../core/feature';
import type { Memory } from '../memory/memory';
import { offError } from '../projects/switches';
import { failureOf } from '../protocol/errors';
import { backfillEpisodes } from '../walker/episodes/backfill';
import { fileOrOfferMissed } from '../walker/reread/missed-turns';
import { finishRereads, importDue } from '../walker/reread/read-again';

const HAS_WORK = `SELECT 1 FROM episodes_owed UNION ALL SELECT 1 FROM rereads WHERE state != 'unavailable'
  UNION ALL SELECT 1 FROM titles_due UNION ALL SELECT 1 FROM missed LIMIT 1`;

/**
 * Gives the history that an earlier release filed what that release missed: first the text, then episodes, then notes.
 * It runs in the background when a store is opened, and again when a scan has read such a conversation.
 */
export function historyCatchUp({ memories, settings, switches, guards, seats, publish, log }: Core): Feature {
  const running = new Map<Memory, { again: boolean; ended: Promise<void> }>();
  const starters = new WeakMap<Memory, () => void>();
  const stopping = new AbortController();

  /** Transcripts are read, and notes filed, only while memory is on. */
  async function whileOn({ id }: Memory, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const requireOn = () => {
      if (!switches.onSince(id)) throw offError('turned-off');
    };
    if (switches.onSince(id)) await guards.during(requireOn, stopping.signal, work);
  }

  async function catchUp(memory: Memory): Promise<void> {
    const tools = settings.get('walk.tools', memory.id);
    await whileOn(memory, (signal) => importDue(memory, { tools, signal }));
    await finishRereads(memory, stopping.signal);
    await recutStoredTitles(memory, stopping.signal);
    await backfillEpisodes(memory, stopping.signal);
    await whileOn(memory, (signal) => fileOrOfferMissed(memory, seats, { tools, signal }));
  }

  memories.onOpen((memory, address) => {
    function start(): void {
      const current = running.get(memory);
      if (current) current.again = true;
      if (current || stopping.signal.aborted || memory.store.count(HAS_WORK) === 0) return;
      const ended = memories
        .use(address, catchUp)
        .catch((error: unknown) => log('history not caught up', { project: memory.id, code: failureOf(error).code }))
        .finally(() => {
          const again = running.get(memory)?.again;
          running.delete(memory);
          publish('status/changed', {});
          if (again) start();
        });
      running.set(memory, { again: false, ended });
    }
    starters.set(memory, start);
    start();
  });
  memories.onChange((memory, changes) => {
    if (changes.some(({ table }) => table === 'rereads')) starters.get(memory)?.();
  });

  return {
    busy: () => running.size > 0,
    async finish() {
      stopping.abort();
      await Promise.all([...running.values()].map(({ ended }) => ended));
    },
  };
}
