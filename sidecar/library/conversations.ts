import { titleOf } from '../conversations/catalogue';
import type { Memory } from '../memory/memory';
import { requireNote } from '../notes/notes';
import { WaymarkError } from '../protocol/errors';
import type { SourceConversation } from '../protocol/library';

const CONVERSATIONS_FOR_TOOLS = 30;

export async function sourceOf(
  { store, catalogue }: Memory,
  name: string,
  conversation?: string,
): Promise<SourceConversation> {
  const note = requireNote(store, name);
  const source = note.sources.find((one) => one.conversation === (conversation ?? one.conversation));
  if (!source)
    throw new WaymarkError(
      'not-found',
      `"${note.name}" did not come from ${conversation ? 'that' : 'a'} conversation.`,
    );
  // Plain transcripts in two folders can share an id.
  const candidates = catalogue.all().filter(({ id }) => id === source.conversation);
  const found = candidates.find(({ path }) => path === source.path) ?? candidates[0];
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
    messages: messages.flatMap(({ id, role, text, at }) =>
      role === 'tool' ? [] : { role, text, at, cited: cited.has(id) },
    ),
  };
}

export async function toolsCalled({ catalogue }: Memory): Promise<string[]> {
  const names = new Set<string>();
  for (const { key } of catalogue.all().slice(-CONVERSATIONS_FOR_TOOLS)) {
    for (const { call } of (await catalogue.text?.read(key))?.values() ?? []) {
      if (call && !call.deliberate) names.add(call.name);
    }
  }
  return [...names].sort();
}
