import { ADAPTERS } from '../../adapters';
import { roomBytesIn } from '../../adapters/hook-dialect';
import { collectGarbage } from '../../library/gc';
import { undoArchiving } from '../../notes/archive-notes';
import type { evidenceMethods } from '../../protocol/evidence';
import { previewBriefing } from '../../recall/inject';
import { listNotesAboutFile } from '../../recall/notes-about-file';
import { queryRecallLog } from '../../recall/log/query-log';
import { explainRecall } from '../../recall/explain-recall';
import { worktreeOf } from '../../core/worktrees';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export function evidenceHandlers(services: Services): HandlersOf<typeof evidenceMethods> {
  return {
    'recall/why': (params) => explainRecall(services, params),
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
      services.targets.requireExisting(target, 'clean-up to undo', ({ store }) => ({ restored: undoArchiving(store) })),
    'recall/standing': (params) =>
      previewBriefing(services, params, params.agent && roomBytesIn(ADAPTERS[params.agent].hooks)),
    'recall/log': async (params) => ({ recalls: await queryRecallLog(services, params) }),
    'notes/aboutFile': (params) => listNotesAboutFile(services, params),
  };
}
