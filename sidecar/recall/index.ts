import { join } from 'node:path';
import type { Core } from '../core/core';
import { RecallLogs } from './log/recall-logs';

/** The core plus the recall logs. Any feature that recalls needs these. */
export type RecallServices = Core & { recallLogs: RecallLogs };

export function withRecall(core: Core): RecallServices {
  const recallLogs = new RecallLogs(join(core.home, 'recalls'));
  core.memories.onErasure(recallLogs);
  return { ...core, recallLogs };
}
