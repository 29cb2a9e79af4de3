import { WaymarkError } from '../protocol/errors';
import type { OffReason } from '../protocol/projects';
import type { Store } from '../store/store';
import { rememberWorktrees } from './locate-place';
import { savePlace, type Place } from './places';

const WHY_OFF: Record<OffReason, string> = {
  'no-consent': 'Memory is off until you turn it on.',
  'consent-withdrawn': 'Memory was turned off everywhere.',
  'never-turned-on': 'Memory has not been turned on for this project.',
  'turned-off': 'Memory is turned off for this project.',
  'new-location': 'This repository has memory from another folder, and has not been turned on here.',
};

export function offError(reason: OffReason): WaymarkError {
  return new WaymarkError('memory-off', WHY_OFF[reason], { action: 'turn-on' });
}

/**
 * True if the user turned memory off, as opposed to never turning it on. Even `inject` and `extract` then do nothing.
 */
export function wasTurnedOff(reason: OffReason | undefined): reason is 'consent-withdrawn' | 'turned-off' {
  return reason === 'consent-withdrawn' || reason === 'turned-off';
}

/** The user's consent, and each project's on/off switch. They govern ingest and everything automatic. */
export class Switches {
  constructor(private readonly machine: Store) {}

  /** Undefined until the user has given or withdrawn it. */
  consent(): boolean | undefined {
    const [row] = this.machine.all<{ value: string }>(
      `SELECT value FROM settings WHERE project = '' AND name = 'consent'`,
    );
    return row && row.value === 'true';
  }

  offReason(place?: Place): OffReason | undefined {
    const state = this.stateOf(place?.project ?? '');
    if (this.consent() === false) return 'consent-withdrawn';
    if (state?.switch === 'off') return 'turned-off';
    if (!this.consent()) return 'no-consent';
    if (state?.switch !== 'on') return 'never-turned-on';
    return place?.approved ? undefined : 'new-location';
  }

  requireOn(place: Place): void {
    const reason = this.offReason(place);
    if (reason) throw offError(reason);
  }

  /** Whether the user turned a project off, as opposed to never turning it on. */
  isTurnedOff(project: string): boolean {
    return this.consent() === false || this.stateOf(project)?.switch === 'off';
  }

  /** When the project was last turned on, if it is on. */
  onSince(project: string): string | undefined {
    const state = this.stateOf(project);
    return this.consent() && state?.switch === 'on' ? new Date(state.since).toISOString() : undefined;
  }

  turnOn(place: Place): void {
    this.machine.transact(() => {
      this.setConsent(true);
      this.machine.run(`UPDATE projects SET switch = 'on', on_since = ? WHERE id = ? AND switch IS NOT 'on'`, [
        Date.now(),
        place.project,
      ]);
      savePlace(this.machine, { ...place, approved: 1 });
      rememberWorktrees(this.machine, { ...place, approved: 1 });
    });
  }

  turnOff(project: string): void {
    this.machine.run(`UPDATE projects SET switch = 'off' WHERE id = ?`, [project]);
  }

  /** Turns every project off too, so that consenting again for one does not turn the others back on. */
  withdrawConsent(): void {
    this.machine.transact(() => {
      this.setConsent(false);
      this.machine.run(`UPDATE projects SET switch = 'off' WHERE switch = 'on'`);
    });
  }

  private setConsent(given: boolean): void {
    this.machine.run(`INSERT OR REPLACE INTO settings VALUES ('', 'consent', ?)`, [String(given)]);
  }

  private stateOf(project: string) {
    const sql = 'SELECT switch, on_since AS since FROM projects WHERE id = ?';
    return this.machine.all<{ switch: 'on' | 'off' | null; since: number }>(sql, [project])[0];
  }
}
