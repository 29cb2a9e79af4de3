/** The one line that tells the person what `recheck-notes.ts` archived. */

import type { Attention } from '../protocol/sidecar';
import type { Store } from '../store/store';
import { plural } from '../wording/format';
import { RECHECK_REASON } from './recheck-notes';

const SHOWN_FOR_MS = 24 * 3_600_000;

/** For the status, which shows it for a day from when it was first asked. */
export function recheckAttention(store: Store): Attention[] {
  const [row] = store.all<{ shownAt: string | null }>('SELECT shown_at AS shownAt FROM recheck WHERE done');
  if (!row || (row.shownAt !== null && Date.now() - Date.parse(row.shownAt) > SHOWN_FOR_MS)) return [];
  if (row.shownAt === null)
    store.transact(() => store.run('UPDATE recheck SET shown_at = ?', [new Date().toISOString()]));
  return noticeIn(store);
}

/** For an agent's hook, which shows it once. */
export function takeRecheckNotice(store: Store): Attention[] {
  if (store.count('SELECT count(*) FROM recheck WHERE done AND NOT told') === 0) return [];
  store.transact(() => store.run('UPDATE recheck SET told = 1'));
  return noticeIn(store);
}

function noticeIn(store: Store): Attention[] {
  const count = store.count(
    `SELECT count(*) FROM notes JOIN versions ON versions.id = version WHERE state = 'archived' AND reason = ?`,
    [RECHECK_REASON],
  );
  const message = `Waymark archived ${plural(count, 'note')} that its built-in extractor would no longer file.`;
  return count === 0 ? [] : [{ code: 'archived', message, fix: { action: 'undo-clean-up' } }];
}
