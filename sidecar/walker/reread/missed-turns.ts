/** Files what was missed if that is free. With a model it only prices the work, and tells the person once. */
import { conversationsWithMissed } from '../../conversations/rereads';
import type { Memory } from '../../memory/memory';
import type { Attention } from '../../protocol/sidecar';
import type { Store } from '../../store/store';
import { describeBill, plural } from '../../wording/format';
import { builtinDistiller } from '../builtin';
import type { DistillerSeats } from '../distiller-seats';
import { estimateRun, storedCandidates } from '../runs/candidates';
import { walk } from '../walk';

const SHOWN_FOR_MS = 24 * 3_600_000;

/** With no seat, the extractor adds only to the conversations that it filed itself. */
export async function fileOrOfferMissed(
  memory: Memory,
  seats: DistillerSeats,
  { tools, signal }: { tools: readonly string[]; signal: AbortSignal },
): Promise<void> {
  const { store, catalogue, ledger } = memory;
  const missed = conversationsWithMissed(store, 'all');
  if (missed.size === 0) return;
  const seat = seats.seated();
  if (seat === undefined || seat === builtinDistiller.name) {
    const allowed = seat ? missed : ledger.walkedOnlyBy(builtinDistiller.name);
    const call = { purpose: 'explicit', project: memory.id, signal } as const;
    for (const { key: conversation } of catalogue.all().filter(({ key }) => missed.has(key) && allowed.has(key)))
      await walk({ memory, conversation, tools, missed: 'all', distiller: builtinDistiller, call });
    return;
  }

  if (store.count('SELECT 1 FROM missed_offer WHERE told OR shown_at IS NOT NULL') > 0) return;
  const candidates = storedCandidates({ memory, tools, options: { missed: true }, missed: 'words' });
  const bill = await estimateRun(memory, await seats.named(seat), candidates);
  if (bill.calls === 0) return;
  const message =
    `Waymark found plans or answers that it had missed in ${plural(candidates.length, 'filed conversation')}. ` +
    `They can be searched now. Expected bill to make notes of them with ${seat}: ${describeBill(bill)}.`;
  store.transact(() =>
    store.run('INSERT INTO missed_offer (id, message) VALUES (1, ?1) ON CONFLICT DO UPDATE SET message = ?1', [
      message,
    ]),
  );
}

/** For the status, which shows the offer for a day from when it was first asked. */
export function missedAttention(store: Store): Attention[] {
  const [row] = store.all<{ shownAt: string | null }>('SELECT shown_at AS shownAt FROM missed_offer');
  if (!row || (row.shownAt !== null && Date.now() - Date.parse(row.shownAt) > SHOWN_FOR_MS)) return [];
  if (row.shownAt === null)
    store.transact(() => store.run('UPDATE missed_offer SET shown_at = ?', [new Date().toISOString()]));
  return offerIn(store);
}

/** For an agent's hook, which shows the offer once. */
export function takeMissedOffer(store: Store): Attention[] {
  if (store.count('SELECT 1 FROM missed_offer WHERE NOT told') === 0) return [];
  store.transact(() => store.run('UPDATE missed_offer SET told = 1'));
  return offerIn(store);
}

function offerIn(store: Store): Attention[] {
  if (conversationsWithMissed(store, 'words').size === 0) return [];
  return store
    .all<{ message: string }>('SELECT message FROM missed_offer')
    .map(({ message }) => ({ code: 'missed', message, fix: { action: 'ingest-missed' } }));
}
