import type { Store } from '../store/store';
import type { Message } from '../transcripts/transcript';
import { isProgramPrompt } from '../transcripts/voice';

/**
 * Gives the stored rows of programs' prompts the role `program`. A lone prompt from an SDK passes for a script's until
 * the person goes on. Its turn was then marked without being distilled, so it becomes owed again.
 */
export function trackProgramTurns(store: Store, conversation: string, messages: readonly Message[]): void {
  const sql = `SELECT key FROM messages WHERE conversation = ? AND role = 'program'`;
  const stored = new Set(store.all<{ key: string }>(sql, [conversation]).map(({ key }) => key));
  let reopened = false;
  for (const message of messages) {
    const { role, key } = message;
    if (role === 'user') {
      const isProgram = isProgramPrompt(message);
      reopened = stored.has(key) && !isProgram;
      const row = [isProgram ? 'program' : role, conversation, key];
      if (isProgram !== stored.has(key))
        store.run('UPDATE messages SET role = ? WHERE conversation = ? AND key = ?', row);
    }
    if (reopened) store.run('DELETE FROM ledger WHERE message = ?', [key]);
  }
}
