import type { Memory } from '../memory/memory';
import type { Failure } from '../protocol/errors';
import type { Fix } from '../protocol/fixes';
import type { WalkNotice } from '../protocol/walks';
import { conversationLabel } from './footprint';

export interface NoticeRow extends Pick<Failure, 'code' | 'message'> {
  fix: string | null;
}

export function failureFromRow({ code, message, fix }: NoticeRow): Failure {
  return fix === null ? { code, message } : { code, message, fix: JSON.parse(fix) as Fix };
}

/**
 * Records why a conversation was not walked. Returns a notice to publish only the first time for that conversation and
 * error code.
 */
export function raiseNotice(
  memory: Memory,
  conversation: string,
  { code, message, fix }: Failure,
): WalkNotice | undefined {
  const { store } = memory;
  const alreadyRaised =
    store.count('SELECT count(*) FROM notices WHERE conversation = ? AND code = ?', [conversation, code]) > 0;
  store.transact(() => {
    store.run('UPDATE notices SET standing = 0 WHERE conversation = ? AND code != ? AND standing', [
      conversation,
      code,
    ]);
    store.run(
      `INSERT INTO notices VALUES (?, ?, ?3, ?4, 1, ?5)
       ON CONFLICT DO UPDATE SET message = ?3, fix = ?5, at = ?4, standing = 1 WHERE NOT standing OR message != ?3`,
      [conversation, code, message, new Date().toISOString(), fix ? JSON.stringify(fix) : null],
    );
  });
  return alreadyRaised
    ? undefined
    : { code, message, fix, project: memory.id, conversation: conversationLabel(memory, conversation) };
}

export function clearNotices({ store }: Memory, conversation: string): void {
  store.run('UPDATE notices SET standing = 0 WHERE conversation = ? AND standing', [conversation]);
}

/** Why one conversation's last walk failed, if it did. */
export function noticesOf({ store }: Memory, conversation: string): Failure[] {
  return store
    .all<NoticeRow>('SELECT code, message, fix FROM notices WHERE standing AND conversation = ?', [conversation])
    .map(failureFromRow);
}

/** The latest unresolved failure for each error code, among conversations that are still owed. */
export function unresolvedNotices({ store, ledger }: Memory): Failure[] {
  const rows = store.all<NoticeRow & { conversation: string }>(
    'SELECT conversation, code, message, fix FROM notices WHERE standing ORDER BY at',
  );
  const owed = rows.filter(({ conversation }) => ledger.owed().has(conversation));
  return [...new Map(owed.map((row) => [row.code, failureFromRow(row)])).values()];
}
