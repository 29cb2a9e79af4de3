import type { Settings } from '../projects/settings';
import { WaymarkError } from '../protocol/errors';
import type { Store } from '../store/store';

export type Choice = 'sync.memory' | 'sync.backup';

/** Local only, and the two choices that turning it off unlocks. */
export class Choices {
  constructor(
    private readonly machine: Store,
    private readonly settings: Settings,
  ) {}

  get localOnly(): boolean {
    return this.settings.get('sync.localOnly');
  }

  requireUnlocked(): void {
    if (!this.localOnly) return;
    throw new WaymarkError(
      'local-only',
      'Local only is on, so no sync server is contacted. "waymark sync setup URL" turns it off, and so does ' +
        '"waymark config set sync.localOnly false".',
    );
  }

  isOn(choice: Choice, project?: string): boolean {
    return !this.localOnly && this.settings.get(choice, project);
  }

  /** Conversations that were last heard of before this are the back catalogue, which goes up only when asked. */
  backupSince(project: string): string {
    const sql = `SELECT at FROM backup_starts WHERE project IN (?, '') ORDER BY project DESC`;
    return new Date(this.machine.count(sql, [project]) || Date.now()).toISOString();
  }

  /** Call it after any of the settings has been written. Under Local only, no choice is left waiting to take effect. */
  settle(): void {
    const { machine } = this;
    const backingUp = `SELECT project FROM settings WHERE name = 'sync.backup' AND value = 'true'`;
    machine.transact(() => {
      if (this.localOnly)
        machine.run(`DELETE FROM settings WHERE name IN ('sync.memory', 'sync.backup') AND value = 'true'`);
      machine.run(`DELETE FROM backup_starts WHERE project NOT IN (${backingUp})`);
      machine.run(`INSERT OR IGNORE INTO backup_starts SELECT project, ? FROM (${backingUp})`, [Date.now()]);
    });
  }
}
