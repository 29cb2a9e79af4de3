import type { SyncStatus } from '../../sidecar/protocol/sync';

type Choices = Pick<SyncStatus, 'memory' | 'backup'>;

/**
 * What setting up should write for every project. The status shows one project's values, which may be its own, so only
 * a change counts. A first setup turns memory on unless it is told otherwise.
 */
export function changedChoices(status: Choices & Pick<SyncStatus, 'server'>, chosen: Choices): Partial<Choices> {
  return {
    memory: status.server && chosen.memory === status.memory ? undefined : chosen.memory,
    backup: chosen.backup === status.backup ? undefined : chosen.backup,
  };
}
