import type { Status } from '../../sidecar/protocol/sidecar';
import type { SyncStatus } from '../../sidecar/protocol/sync';
import { UNMATCHABLE_MESSAGE } from '../../sidecar/wording/sync';
import { TURN_ON } from '../../webview/shared/fixes';

type Choices = Pick<SyncStatus, 'memory' | 'backup'>;

/**
 * The global settings that setup should write. The status may show one project's overrides, so only changed values are
 * written. A first setup always writes `memory`.
 */
export function changedChoices(status: Choices & Pick<SyncStatus, 'server'>, chosen: Choices): Partial<Choices> {
  return {
    memory: status.server && chosen.memory === status.memory ? undefined : chosen.memory,
    backup: chosen.backup === status.backup ? undefined : chosen.backup,
  };
}

/** The next step, if any, that makes sync useful in this project after setup. */
export function nextStep(
  { memory, backup, server }: Choices & Pick<SyncStatus, 'server'>,
  { on, conversations }: Pick<Status, 'on' | 'conversations'>,
): { advice: string; next?: { label: string; command: string } } {
  if (!memory && !backup) {
    const next = { label: 'Manage Sync', command: 'waymark.manageSync' };
    return { advice: 'Memory sync and backup are both off here, so nothing of this project is sent.', next };
  }
  if (!on)
    return { advice: 'Memory is off for this project, so its notes are not recalled or uploaded yet.', next: TURN_ON };
  if (server?.matchable === false) {
    const next = { label: 'Name It', command: 'waymark.nameProject' };
    return { advice: UNMATCHABLE_MESSAGE, next };
  }
  if (!backup || conversations <= (server?.backedUp ?? 0)) return { advice: '' };
  const next = { label: 'Upload Them', command: 'waymark.uploadConversations' };
  return { advice: 'Earlier conversations are not backed up yet.', next };
}
