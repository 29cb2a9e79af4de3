import type { Core } from '../core/core';
import type { Memory } from '../memory/memory';
import { requireNote } from '../notes/note-storage';
import { WaymarkError } from '../protocol/errors';
import type { CheckedParams, Result } from '../protocol/methods';
import type { NoteSource } from '../protocol/notes';

const RECENT_CONVERSATIONS = 30;

/** Plain transcripts in two folders can share an id, so the path decides between them. */
export function findSourceConversation({ store, catalogue }: Pick<Memory, 'store' | 'catalogue'>, source: NoteSource) {
  const sql = 'SELECT key FROM conversations WHERE id = ? ORDER BY path IS NOT ? LIMIT 1';
  const [found] = store.all<{ key: string }>(sql, [source.conversation, source.path]);
  return found && catalogue.get(found.key);
}

/** Where a note was said. One of user scope is looked for in the target's project. */
export async function locateSource(
  { targets }: Core,
  { target, name, conversation }: CheckedParams<'library/source'>,
): Promise<Result<'library/source'>> {
  const note = await targets.requireExisting(target, `note named "${name}"`, ({ store }) => requireNote(store, name));
  const source = note.sources.find((candidate) => candidate.conversation === (conversation ?? candidate.conversation));
  if (!source)
    throw new WaymarkError(
      'not-found',
      `"${note.name}" did not come from ${conversation ? 'that' : 'a'} conversation.`,
    );
  return targets.read({ ...target, scope: 'project' }, async (memory) => {
    const found = memory && findSourceConversation(memory, source);
    if (!found) {
      const hint = source.path ? ` It was read from ${source.path}.` : '';
      throw new WaymarkError(
        'not-found',
        `This project has no copy of the conversation that "${note.name}" came from.${hint}`,
      );
    }
    const cited = (await memory.catalogue.messages(found.key)).find(({ id }) => source.messages.includes(id));
    return { conversation: found.key, message: cited?.id };
  });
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
