import { WaymarkError } from '../protocol/errors';
import type { Store } from '../store/store';
import type { Catalogue } from './catalogue';
import { baseKeyOf } from './conversation-keys';

/**
 * Tracks private conversations. The machine's store is authoritative, so the mark holds whichever project or store
 * file a transcript is imported into. A copy of the flag in the project's store lets the ledger exclude its messages.
 */
export class Privacy {
  constructor(private readonly machine: Store) {}

  mark(catalogue: Catalogue, key: string, isPrivate: boolean): void {
    const sql = isPrivate
      ? 'INSERT OR IGNORE INTO private_conversations VALUES (?)'
      : 'DELETE FROM private_conversations WHERE key = ?';
    this.machine.run(sql, [baseKeyOf(key)]);
    catalogue.setPrivate(key, isPrivate);
  }

  /** Copies the flag into a project's store, for conversations that were marked private from another project. */
  applyTo({ store, catalogue }: { store: Store; catalogue: Catalogue }): void {
    const baseKeys = this.machine.all<{ key: string }>('SELECT key FROM private_conversations').map(({ key }) => key);
    const unflagged = store.all<{ key: string }>(
      `SELECT own.key FROM json_each(?) CROSS JOIN conversations AS own
       WHERE own.key BETWEEN value AND value || char(11) AND NOT private`,
      [JSON.stringify(baseKeys)],
    );
    for (const { key } of unflagged) if (baseKeys.includes(baseKeyOf(key))) catalogue.setPrivate(key, true);
  }

  isPrivate(key: string): boolean {
    return this.machine.count('SELECT 1 FROM private_conversations WHERE key = ?', [baseKeyOf(key)]) > 0;
  }

  requireNotPrivate(key: string): void {
    if (!this.isPrivate(key)) return;
    throw new WaymarkError('private-conversation', 'This conversation is private.', {
      action: 'unmark-private',
      conversation: key,
    });
  }
}
