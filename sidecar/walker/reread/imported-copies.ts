/** An earlier release took a conversation that Codex imported from another agent for a new one, tool output and all. */
import { storedKeys } from '../../conversations/missed-messages';
import type { Memory } from '../../memory/memory';
import { versionsFrom, withdrawVersions } from '../../notes/withdraw-versions';
import { failureOf } from '../../protocol/errors';
import type { Log } from '../../system/log';
import { END_OF_IMPORT } from '../../adapters/codex/format';

const TOOL_TEXT = /^\[external_agent_tool_(?:call|result)\b/m;

/**
 * Erases the tool output in each such copy. If the store has the original, the copy's turns go too, and the notes'
 * versions that came from them are withdrawn. Call it before the store is in use, since it rewrites stored text.
 */
export async function removeImportedCopies(memory: Memory, log: Log): Promise<void> {
  const { store, catalogue } = memory;
  const due = store.all<{ key: string }>(`SELECT key FROM rereads WHERE state = 'due' AND key LIKE 'codex:%'`);
  let found = false;
  try {
    for (const { key } of due) {
      if (!(await catalogue.text?.raw(key))?.includes(END_OF_IMPORT)) continue;
      await removeCopiedRows(memory, key);
      await catalogue.text?.keepOnly(key, new Set(storedKeys(store, key)));
      if (!catalogue.get(key)) store.transact(() => store.run('DELETE FROM rereads WHERE key = ?', [key]));
      found = true;
    }
    if (!found) return;
    // A note's cues are words of the turns that it came from.
    memory.index.eraseFile();
    store.erase(() => store.run(`UPDATE versions SET cues = '' WHERE instr(cues, 'external_agent_tool_')`));
  } catch (error) {
    log('copies not removed', { project: memory.id, code: failureOf(error).code });
  }
}

async function removeCopiedRows({ store, catalogue }: Memory, key: string): Promise<void> {
  const messages = await catalogue.messages(key).catch(() => []);
  const end = messages.findIndex(({ role, text }) => role === 'assistant' && text === END_OF_IMPORT);
  if (end === -1) return;
  const title = catalogue.get(key)?.title;
  const hasOriginal = store.count(`SELECT 1 FROM conversations WHERE title = ? AND source != 'codex'`, [title]) > 0;
  const removed = messages
    .slice(0, end + 1)
    .filter(({ role, text }, at) => hasOriginal || at === end || (role === 'assistant' && TOOL_TEXT.test(text)))
    .map((message) => message.key);
  store.transact(() => {
    if (hasOriginal) withdrawVersions(store, versionsFrom(store, removed), 'copy');
    for (const one of removed) store.run('DELETE FROM messages WHERE conversation = ? AND key = ?', [key, one]);
    if (removed.length === messages.length) store.run('DELETE FROM conversations WHERE key = ?', [key]);
  });
}
