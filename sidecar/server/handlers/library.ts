import { WaymarkError } from '../../protocol/errors';
import type { libraryMethods } from '../../protocol/library';
import { changeNotes, forgetNotes, moveNotes } from '../../library/bulk-note-actions';
import { sourceOf, toolsCalled } from '../../library/conversations';
import { listLibrary, Revisions } from '../../library/listing';
import { worktreeOf } from '../../core/worktrees';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export function libraryHandlers(services: Services): HandlersOf<typeof libraryMethods> {
  const { targets } = services;
  const revisions = new Revisions();

  return {
    'library/list': ({ target, known }) =>
      targets.shelves(target, async (memories) => {
        const revision = revisions.of(memories);
        if (revision === known) return { revision };
        return { revision, notes: await listLibrary(memories, await worktreeOf(services, target)) };
      }),
    'library/act': ({ target, action, names, reason }) =>
      targets.existing(target, 'such note', (memory) => {
        if (action === 'forget') return forgetNotes(memory, names);
        if (action !== 'move') return changeNotes(memory, action, names, reason);
        if (memory.scope === 'user') throw new WaymarkError('bad-usage', 'Those notes are in user scope already.');
        return targets.write({ cwd: target.cwd, scope: 'user' }, (user) => moveNotes(memory, user, names));
      }),
    'library/source': ({ target, name, conversation }) =>
      targets.existing(target, `note named "${name}"`, (memory) => sourceOf(memory, name, conversation)),
    'library/tools': ({ target }) =>
      targets.read(target, async (memory) => ({ tools: memory ? await toolsCalled(memory) : [] })),
  };
}
