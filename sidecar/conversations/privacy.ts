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
    catalogue.update(key, 'private', Number(hidden));
  }

  requireOpen(key: string): void {
    if (this.machine.count('SELECT 1 FROM private_conversations WHERE key = ?', [familyOf(key)]) === 0) return;
    throw new WaymarkError(
      'private-conversation',
      'This conversation is private. "waymark history private ID --undo" lifts that.',
    );
  }
}
