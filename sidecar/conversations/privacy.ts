import { WaymarkError } from '../protocol/errors';
import type { Store } from '../store/store';
import type { Catalogue } from './catalogue';
import { familyOf } from './keys';

/**
 * Which conversations are private. The machine's store has the last word, so that the mark holds whichever project or
 * store file a transcript is given to. The project's own flag keeps it, and its forks' shared turns, from being owed.
 */
export class Privacy {
  constructor(private readonly machine: Store) {}

  mark(catalogue: Catalogue, key: string, hidden: boolean): void {
    const sql = hidden
      ? 'INSERT OR IGNORE INTO private_conversations VALUES (?)'
      : 'DELETE FROM private_conversations WHERE key = ?';
    this.machine.run(sql, [familyOf(key)]);
    catalogue.setPrivate(key, hidden);
  }

  /** Sets a project's own flag on the conversations that were marked while another project had them. */
  applyTo({ store, catalogue }: { store: Store; catalogue: Catalogue }): void {
    const families = this.machine.all<{ key: string }>('SELECT key FROM private_conversations').map(({ key }) => key);
    const unflagged = store.all<{ key: string }>(
      `SELECT own.key FROM json_each(?) CROSS JOIN conversations AS own
       WHERE own.key BETWEEN value AND value || char(11) AND NOT private`,
      [JSON.stringify(families)],
    );
    for (const { key } of unflagged) if (families.includes(familyOf(key))) catalogue.setPrivate(key, true);
  }

  requireOpen(key: string): void {
    if (this.machine.count('SELECT 1 FROM private_conversations WHERE key = ?', [familyOf(key)]) === 0) return;
    throw new WaymarkError(
      'private-conversation',
      'This conversation is private. "waymark history private ID --undo" lifts that.',
    );
  }
}
