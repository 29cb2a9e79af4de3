import { listCheckpoints } from '../../checkpoints/listing';
import { allRecords, isFinished } from '../../checkpoints/records';
import type { Memory } from '../../memory/memory';
import type { checkpointMethods } from '../../protocol/checkpoints';
import { WaymarkError } from '../../protocol/errors';
import type { Target } from '../../protocol/table';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export function checkpointHandlers(services: Services): HandlersOf<typeof checkpointMethods> {
  const { targets, settings, tailer } = services;
  const { keeper } = services.checkpoints;
  const inProject = <T>(target: Target, work: (memory: Memory) => Promise<T>) => {
    if (target.db === undefined && target.scope !== 'user') return targets.existing(target, 'checkpoint', work);
    throw new WaymarkError('bad-usage', 'Only a project has checkpoints. Leave out --db and --scope user.');
  };

  return {
    'checkpoints/list': async ({ target, conversation }) => {
      const checkpoints = await targets.read(target, async (memory) => {
        if (!memory || allRecords(memory.store).length === 0) return [];
        if (conversation === undefined) await tailer.refreshIfOn(memory);
        return listCheckpoints(memory, conversation);
      });
      const on = settings.get('checkpoints.enabled', (await targets.place(target)).project);
      return { on, checkpoints, messages: checkpoints.flatMap(({ prompt }) => prompt?.message ?? []) };
    },
    'checkpoints/restore': ({ target, checkpoint, preview }) =>
      inProject(target, ({ id }) => keeper.restore(id, checkpoint, preview)),
    'checkpoints/file': async ({ target, checkpoint, path }) => {
      const content = await inProject(target, ({ id }) => keeper.content(id, checkpoint, path));
      return { text: content?.includes(0) ? null : (content?.toString() ?? '') };
    },
    'checkpoints/clear': ({ target }) =>
      inProject(target, async ({ id, store }) => {
        const removed = allRecords(store).filter(isFinished).length;
        store.run('DELETE FROM checkpoints');
        await keeper.prune(id);
        return { removed };
      }),
  };
}
