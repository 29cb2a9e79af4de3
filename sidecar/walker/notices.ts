import type { Memory } from '../memory/memory';
import type { Failure } from '../protocol/errors';
import type { Fix } from '../protocol/fixes';
import type { WalkNotice } from '../protocol/walks';
import type { DistillerSeats } from './distiller-seats';
import { conversationLabel } from './footprint';

interface NoticeRow extends Pick<Failure, 'code' | 'message'> {
  conversation: string;
  at: string;
  standing: number;
  /** Both are null in a notice of format 1. */
  fix: string | null;
  setup: string | null;
}

function failureFromRow({ code, message, fix }: NoticeRow): Failure {
  return fix === null ? { code, message } : { code, message, fix: JSON.parse(fix) as Fix };
}

/**
 * Records why a conversation was not walked. Returns a notice to publish only the first time for that conversation and
 * error code.
 */
export function raiseNotice(
  memory: Memory,
  seats: DistillerSeats,
  conversation: string,
  { code, message, fix }: Failure,
): WalkNotice | undefined {
  const { store } = memory;
  const setup = seats.setupFor(memory.catalogue.get(conversation) ?? { model: null }, code);
  const alreadyRaised =
    store.count('SELECT count(*) FROM notices WHERE conversation = ? AND code = ?', [conversation, code]) > 0;
  store.transact(() => {
    store.run('UPDATE notices SET standing = 0 WHERE conversation = ? AND code != ? AND standing', [
      conversation,
      code,
    ]);
    store.run(
      `INSERT INTO notices VALUES (?, ?, ?3, ?4, 1, ?5, ?6)
       ON CONFLICT DO UPDATE SET message = ?3, fix = ?5, at = ?4, setup = ?6, standing = 1
       WHERE NOT standing OR message != ?3 OR setup IS NOT ?6`,
      [conversation, code, message, new Date().toISOString(), fix ? JSON.stringify(fix) : null, setup],
    );
  });
  return alreadyRaised
    ? undefined
    : { code, message, fix, project: memory.id, conversation: conversationLabel(memory, conversation) };
}

export function clearNotices({ store }: Memory, conversation: string): void {
  store.run('UPDATE notices SET standing = 0 WHERE conversation = ? AND standing', [conversation]);
}

/** The failure of a notice whose conversation is still owed and whose cause is still there. */
function stillStanding(memory: Memory, seats: DistillerSeats, row: NoticeRow): Failure | undefined {
  const conversation =
    row.standing && memory.ledger.owed().has(row.conversation) && memory.catalogue.get(row.conversation);
  return conversation ? seats.standingFailure(conversation, failureFromRow(row), row.setup ?? '') : undefined;
}

/** Every notice that a conversation has had, oldest first. */
export function noticeHistory(memory: Memory, seats: DistillerSeats, conversation: string) {
  return memory.store
    .all<NoticeRow>('SELECT * FROM notices WHERE conversation = ? ORDER BY at', [conversation])
    .map((row) => {
      const standing = stillStanding(memory, seats, row);
      return { ...(standing ?? failureFromRow(row)), at: row.at, standing: standing !== undefined };
    });
}

/** What keeps turns from being filed now, in one conversation or in any: the latest failure for each error code. */
export function unresolvedNotices(memory: Memory, seats: DistillerSeats, conversation?: string): Failure[] {
  const failures = memory.store
    .all<NoticeRow>('SELECT * FROM notices WHERE standing AND conversation = coalesce(?, conversation) ORDER BY at', [
      conversation,
    ])
    .flatMap((row) => stillStanding(memory, seats, row) ?? []);
  return [...new Map(failures.map((failure) => [failure.code, failure])).values()];
}
