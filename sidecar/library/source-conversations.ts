import { titleOf } from '../conversations/catalogue';
import type { Memory } from '../memory/memory';
import { requireNote } from '../notes/note-storage';
import { WaymarkError } from '../protocol/errors';
import type { SourceConversation } from '../protocol/library';
import type { NoteSource } from '../protocol/notes';
import { spansToShow } from '../transcripts/voice';

const RECENT_CONVERSATIONS = 30;

/** Plain transcripts in two folders can share an id, so the path decides between them. */
export function findSourceConversation({ store, catalogue }: Pick<Memory, 'store' | 'catalogue'>, source: NoteSource) {
  const sql = 'SELECT key FROM conversations WHERE id = ? ORDER BY path IS NOT ? LIMIT 1';
  const [found] = store.all<{ key: string }>(sql, [source.conversation, source.path]);
  return found && catalogue.get(found.key);
}

/** A conversation that a note came from, the latest by default, with the note's source messages marked. */
export async function readSourceConversation(
  { store, catalogue }: Memory,
  name: string,
  conversation?: string,
): Promise<SourceConversation> {
  const note = requireNote(store, name);
  const source = note.sources.find((candidate) => candidate.conversation === (conversation ?? candidate.conversation));
  if (!source)
    throw new WaymarkError(
      'not-found',
      `"${note.name}" did not come from ${conversation ? 'that' : 'a'} conversation.`,
    );
  const found = findSourceConversation({ store, catalogue }, source);
  const messages = found ? await catalogue.messages(found.key) : [];
  if (!found || messages.length === 0) {
    const hint = source.path ? ` It was read from ${source.path}.` : '';
    throw new WaymarkError(
      'not-found',
      `This memory has no copy of the conversation that "${note.name}" came from.${hint}`,
    );
  }
  const cited = new Set(source.messages);
  return {
    title: titleOf(found),
    source: found.source,
    messages: messages.flatMap(({ id, role, text, voices, at }) =>
      role === 'tool' ? [] : { role, text, spans: spansToShow({ role, text, voices }), at, cited: cited.has(id) },
    ),
  };
}

/** The tools that the latest conversations called, apart from those whose calls a distiller always sees. */
export async function recentToolNames({ catalogue }: Memory): Promise<string[]> {
  const names = new Set<string>();
  for (const { key } of catalogue.all().slice(-RECENT_CONVERSATIONS)) {
    for (const { call } of (await catalogue.text?.read(key))?.values() ?? []) {
      if (call && !call.deliberate) names.add(call.name);
    }
  }
  return [...names].sort();
}
