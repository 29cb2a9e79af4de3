import { carveIn } from '../../library/carve';
import { reject } from '../../notes/carving';
import { findNote, requireNote, withVersions } from '../../notes/notes';
import { WaymarkError } from '../../protocol/errors';
import type { Target } from '../../protocol/table';
import type { toolMethods } from '../../protocol/tools';
import { renderBlock } from '../../recall/block';
import { inScene } from '../../recall/recall-context';
import { labelled, worktreeOf } from '../../core/worktrees';
import type { Services } from '../services';
import type { HandlersOf } from './types';

const TOOL_HITS = 6;
const TOOL_BUDGET_BYTES = 8192;

/** The target for an assistant's tool, or the reason that it has none. */
export async function toolTarget({ targets, switches, settings }: Services, cwd: string): Promise<Target> {
  const place = await targets.place({ cwd });
  switches.requireOn(place);
  if (settings.get('recall.enabled', place.project)) return { cwd };
  throw new WaymarkError(
    'memory-off',
    'The person has switched recall off, and the memory tools with it. Go on without them.',
  );
}

export function toolHandlers(services: Services): HandlersOf<typeof toolMethods> {
  const { targets, ranker } = services;
  return {
    'tools/recall': async ({ cwd, query }) =>
      inScene(services, { target: await toolTarget(services, cwd) }, async ({ shelves, asHere }) => {
        const { hits } = await ranker.search(shelves, { text: query }, TOOL_HITS);
        const rendered = renderBlock(await Promise.all(hits.map(asHere)), TOOL_BUDGET_BYTES);
        return { outcome: rendered.block === '' ? 'nothing' : 'found', ...rendered };
      }),
    'tools/read': async ({ cwd, name }) =>
      inScene(services, { target: await toolTarget(services, cwd) }, async ({ shelves }) => {
        const { store, scope } = shelves.find((shelf) => findNote(shelf.store, name)) ?? {};
        if (!store) throw new WaymarkError('not-found', `There is no note named "${name}". Recall gives the names.`);
        const note = withVersions(store, requireNote(store, name));
        return (await labelled(services, { cwd, scope }, [note]))[0] ?? note;
      }),
    'tools/remember': async ({ cwd, ...carve }) => {
      const target = await toolTarget(services, cwd);
      const worktree = await worktreeOf(services, target);
      return targets.write(target, (memory) => carveIn(memory, worktree, carve, 'agent'));
    },
    'tools/reject': async ({ cwd, name, reason }) =>
      targets.write(await toolTarget(services, cwd), ({ store }) => reject(store, name, reason, 'agent')),
  };
}
