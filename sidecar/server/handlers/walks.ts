import { byteSourceOf } from '../../core/client-input';
import { worktreeOf } from '../../core/worktrees';
import type { walkMethods } from '../../protocol/walks';
import { requireWakeable } from '../../walker/explicit-walks';
import { recentWalks } from '../../walker/footprint';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export function walkHandlers(services: Services): HandlersOf<typeof walkMethods> {
  const { targets, explicitWalks, tailer, editorModels } = services;
  return {
    'walk/extract': async ({ target, input, distiller }, { signal }) => {
      const destination = await targets.forExplicitWalk(target);
      const folder = (await worktreeOf(services, target))?.folder;
      return explicitWalks.extract(destination, { input: byteSourceOf(input), distiller, folder }, signal);
    },
    'walk/sleep': async ({ target, conversation }, { signal }) =>
      explicitWalks.sleep(await targets.forExplicitWalk(target), conversation, signal),
    'walk/wake': async ({ target, input, event, model }, { signal }) => {
      const destination = await targets.forIngest(requireWakeable(target));
      return explicitWalks.wake(destination, { input: byteSourceOf(input), event, model }, signal);
    },
    'walk/trail': ({ target, limit }) =>
      targets.read(target, (memory) => ({ chips: memory ? recentWalks(memory, limit) : [] })),
    'editor/models': ({ models }, { client }) => {
      client.editorModels = models;
      tailer.catchUp();
      return null;
    },
    'editor/text': ({ call, text }) => {
      editorModels.receiveText(call, text);
      return null;
    },
  };
}
