import type { Memory } from '../memory/memory';
import type { Failure } from '../protocol/errors';
import type { Notice } from '../protocol/walks';
import { labelOf } from './footprint';

/** Records why a conversation was not walked. Gives the notice only the first time for that conversation and cause. */
export function raiseNotice(memory: Memory, conversation: string, { code, message }: Failure): Notice | undefined {
  const { store } = memory;
  const told =
    store.count('SELECT count(*) FROM notices WHERE conversation = ? AND code = ?', [conversation, code]) > 0;
  store.transact(() => {
    store.run('UPDATE notices SET standing = 0 WHERE conversation = ? AND code != ? AND standing', [
      conversation,
      code,
    ]);
    store.run(
      `INSERT INTO notices VALUES (?, ?, ?3, ?4, 1)
       ON CONFLICT DO UPDATE SET message = ?3, at = ?4, standing = 1 WHERE NOT standing OR message != ?3`,
      [conversation, code, message, new Date().toISOString()],
    );
  });
  return told ? undefined : { code, message, project: memory.id, conversation: labelOf(memory, conversation) };
}

export function clearNotices({ store }: Memory, conversation: string): void {
  store.run('UPDATE notices SET standing = 0 WHERE conversation = ? AND standing', [conversation]);
}

/** The latest notice for each cause that still keeps some conversation owed. */
export function standingNotices({ store, ledger }: Memory): Failure[] {
  const rows = store.all<Failure & { conversation: string }>(
    'SELECT conversation, code, message FROM notices WHERE standing ORDER BY at',
  );
  const owed = rows.filter(({ conversation }) => ledger.owed().has(conversation));
  return [...new Map(owed.map(({ code, message }) => [code, { code, message }])).values()];
}
