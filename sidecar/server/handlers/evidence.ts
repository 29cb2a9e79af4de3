import { collectGarbage } from '../../library/gc';
import { undoArchiving } from '../../notes/archiving';
import type { evidenceMethods } from '../../protocol/evidence';
import { standing } from '../../recall/inject';
import { aboutFile } from '../../recall/notes-about-file';
import { readLog } from '../../recall/reading';
import { why } from '../../recall/why';
import { worktreeOf } from '../../core/worktrees';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export function evidenceHandlers(services: Services): HandlersOf<typeof evidenceMethods> {
  return {
    'recall/why': (params) => why(services, params),
    'recall/verify': async (params, { signal }) =>
      (await import('../../verify/verify')).verify(services, params, signal),
    'notes/gc': ({ target, ...options }) =>
      services.targets.read(target, async (memory) => ({
        dryRun: options.dryRun,
        archived: memory
          ? await collectGarbage(memory, services.recallLogs.of(memory.id), await worktreeOf(services, target), options)
          : [],
      })),
    'notes/undoGc': ({ target }) =>
      services.targets.existing(target, 'clean-up to undo', ({ store }) => ({ restored: undoArchiving(store) })),
    'recall/standing': ({ target }) => standing(services, target),
    'recall/log': async (params) => ({ recalls: await readLog(services, params) }),
    'notes/aboutFile': async (params) => ({ notes: await aboutFile(services, params) }),
  };
}
