import { findRuleWords } from '../notes/rule-words';
import type { Note } from '../protocol/notes';
import type { SaveContext } from './save-notes';
import { messagesOf, type TurnSegment } from './turns';

/** Records that the person stated a rule in these turns, whether for the first time or again. */
export function recordSaying(
  { memory, conversation, walk }: SaveContext,
  note: Note | undefined,
  turns: TurnSegment[],
) {
  if (note?.state !== 'active' || note.kind === 'episode') return;
  const { kind, applies, pinned, body, version } = note;
  if (kind !== 'preference' && kind !== 'constraint' && applies?.when !== 'always' && !pinned) return;
  const { message } = findRuleWords(messagesOf(turns.filter(({ scripted }) => !scripted)), body) ?? {};
  if (!message) return;
  memory.store.run('INSERT OR IGNORE INTO sayings (version, message, walk, conversation) VALUES (?, ?, ?, ?)', [
    version,
    message.key,
    walk,
    conversation.key,
  ]);
}
