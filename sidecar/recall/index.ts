import { join } from 'node:path';
import type { Core } from '../core/core';
import { RecallLogs } from './log';

/** What recall needs, and so does any feature that recalls. */
export type RecallServices = Core & { recallLogs: RecallLogs };

export function withRecall(core: Core): RecallServices {
  const recallLogs = new RecallLogs(join(core.home, 'recalls'));
  core.memories.onErasure(recallLogs);
  return { ...core, recallLogs };
}
