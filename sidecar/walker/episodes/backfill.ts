import type { Memory } from '../../memory/memory';
import { findWork } from './find-work';
import { prepareEpisodes } from './record-work';
import { giveWay } from '../../system/time-slices';

/**
 * Gives episodes to the conversations that were filed before there were any, oldest first. It calls no model. Each
 * conversation is struck off as its episodes are saved, so it carries on after a restart.
 */
export async function backfillEpisodes(memory: Memory, signal: AbortSignal): Promise<void> {
  const { store, catalogue, ledger } = memory;
  const owed = store.all<{ key: string }>(
    'SELECT key FROM episodes_owed JOIN conversations USING (key) ORDER BY last_at',
  );
  for (const { key } of owed) {
    // Text that is damaged is copied afresh by the next ingest, so the conversation stays on the list.
    const all = await catalogue.messages(key).catch(() => undefined);
    if (!all) continue;
    const left = new Set([...ledger.unmarked(all.map((message) => message.key)), ...ledger.privateMessageKeys(key)]);
    const filed = all.filter((message) => !left.has(message.key));
    const save = await prepareEpisodes(
      { memory, conversation: key },
      findWork(filed, new Set(filed.map((message) => message.key))),
    );
    const conversation = catalogue.get(key);
    if (signal.aborted) return;
    if (!conversation || conversation.private) continue;
    const [last] = store.all<{ walk: string }>('SELECT max(walk) AS walk FROM ledger WHERE message = ?', [
      filed.at(-1)?.key,
    ]);
    store.transact(() => {
      if (last?.walk) save(conversation, last.walk);
      store.run('DELETE FROM episodes_owed WHERE key = ?', [key]);
    });
    await giveWay();
  }
}
