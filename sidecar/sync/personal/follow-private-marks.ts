import type { Core } from '../../core/core';
import type { Memory } from '../../memory/memory';
import type { RemoteBackups } from '../remote/remote-backups';
import { recordState } from './upload-backups';

/**
 * Marks the conversations that another machine marked private, and lifts those marks when it does. Call it after
 * `removeBackups`, so that the server already has this machine's own changes.
 */
export async function followPrivateMarks(
  { privacy, live }: Core,
  memory: Memory,
  backups: RemoteBackups,
): Promise<void> {
  const { id, store, catalogue } = memory;
  const blocks = await backups.blocks();
  const rows = store.all<{ key: string; private: number; state: string | null }>(
    `SELECT key, private, state FROM conversations LEFT JOIN backups ON conversation = key
     WHERE ? OR state = 'private-elsewhere'`,
    [blocks.size > 0],
  );
  for (const { key, private: isPrivate, state } of rows) {
    const block = blocks.get(backups.labelOf(key));
    // These states, on a conversation that is not private, mean that its mark was lifted here a moment ago.
    const wasLifted = state !== null && ['private', 'private-elsewhere', 'was-private'].includes(state);
    if (block === 'private' && !isPrivate && !wasLifted) {
      privacy.mark(catalogue, key, true);
      live.cancel(id, key);
      recordState(store, key, 'private-elsewhere');
    } else if (!block && state === 'private-elsewhere') {
      store.transact(() => {
        privacy.mark(catalogue, key, false);
        store.run('DELETE FROM backups WHERE conversation = ?', [key]);
      });
    }
  }
}
