/** Brings the stored text of conversations up to what today's readers find in their transcripts. It calls no model. */
import type { DatedMessage } from '../../conversations/catalogue';
import { rereadsIn } from '../../conversations/rereads';
import { fileStamp, type ImportOptions } from '../../conversations/transcript-importer';
import type { Memory } from '../../memory/memory';
import { presentPath } from '../../transcripts/discovery';
import { titleFrom } from '../../transcripts/draft';
import { spansOf } from '../../transcripts/voice';

/** A title that was cut from a wrapper or from an editor's context. */
const UNTYPED_TITLE = /^(?=.{29})(?:<[a-z]|# [A-Z]|\{")/u;

/** Imports the transcripts that are due, also those that were ingested by their path and that no scan would find. */
export async function importDue({ store, catalogue, copies }: Memory, options: ImportOptions): Promise<void> {
  for (const key of rereadsIn(store, 'due')) {
    const path = presentPath(catalogue.get(key)?.path ?? '');
    try {
      const stamp = fileStamp(path);
      if (stamp && !copies.currentImport(path, stamp, options.tools)) await copies.importFile(path, stamp, options);
    } catch {
      // The stored text stays as it is, and a scan reports the file.
      options.signal?.throwIfAborted();
    }
    store.transact(() => store.run(`UPDATE rereads SET state = 'unavailable' WHERE key = ? AND state = 'due'`, [key]));
  }
}

/** Tidies each conversation that has been read again, and has its episodes made afresh. */
export async function finishRereads({ store, catalogue }: Memory, signal: AbortSignal): Promise<void> {
  for (const key of rereadsIn(store, 'read')) {
    const messages = await catalogue.messages(key).catch(() => []);
    signal.throwIfAborted();
    store.transact(() => {
      for (const replaced of replacedByAnswers(messages))
        store.run('DELETE FROM messages WHERE conversation = ? AND key = ?', [key, replaced.key]);
      const title = titleFrom(messages);
      if (title !== undefined && UNTYPED_TITLE.test(catalogue.get(key)?.title ?? ''))
        catalogue.retitle(key, title, messages);
      store.run('INSERT OR IGNORE INTO episodes_owed VALUES (?)', [key]);
      store.run('DELETE FROM rereads WHERE key = ?', [key]);
    });
  }
}

/** A question and its answer were once two messages. Claude Code's had the ids `CALL#question-1` and `CALL#answer-1`. */
function replacedByAnswers(messages: DatedMessage[]): DatedMessage[] {
  return messages.flatMap((answer, index) => {
    const [question] = answer.role === 'user' && answer.voices ? spansOf(answer) : [];
    if (question?.voice !== 'assistant') return [];
    const formerIds = [answer.id, answer.id.replace('#answer-', '#question-')];
    const before = messages[index - 1];
    const repeated = before?.role === 'assistant' && before.text === question.text.trim() ? before : undefined;
    return messages.slice(0, index).filter((message) => message === repeated || formerIds.includes(message.id));
  });
}
