import type { Settings } from '../projects/settings';
import { WaymarkError } from '../protocol/errors';
import type { Store } from '../store/store';

export type SyncSwitch = 'sync.memory' | 'sync.backup';

/** The Local only setting, and the two switches that it overrides: memory sync and backup. */
export class SyncSwitches {
  constructor(
    private readonly machine: Store,
    private readonly settings: Settings,
  ) {}

  get localOnly(): boolean {
    return this.settings.get('sync.localOnly');
  }

  requireNotLocalOnly(): void {
    if (!this.localOnly) return;
    throw new WaymarkError(
      'local-only',
      'Local only is on, so no sync server is contacted. Set up sync, or turn Local only off.',
      { action: 'change-setting', setting: 'sync.localOnly', value: 'false' },
    );
  }

  isOn(choice: SyncSwitch, project?: string): boolean {
    return !this.localOnly && this.settings.get(choice, project);
  }

  /** A project's own value for a switch, if it has one. */
  overrideOf(choice: SyncSwitch, project: string): boolean | undefined {
    const sql = 'SELECT value FROM settings WHERE name = ? AND project = ?';
    const [row] = this.machine.all<{ value: string }>(sql, [choice, project]);
    return row && row.value === 'true';
  }

  /** When backup was turned on. Conversations with no turn since then are uploaded only on request. */
  backupSince(project: string): string {
    const sql = `SELECT at FROM backup_starts WHERE project IN (?, '') ORDER BY project DESC`;
    return new Date(this.machine.count(sql, [project]) || Date.now()).toISOString();
  }

  /**
   * Call after changing a sync setting. It records when backup was turned on, and under Local only clears both
   * switches, so that turning Local only off enables nothing by itself.
   */
  reconcile(): void {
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
