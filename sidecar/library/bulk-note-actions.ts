import { titleOf } from '../conversations/catalogue';
import { inBatches, type Commit } from '../memory/batches';
import { eraseEverywhere, forget } from './forget';
import type { Memory } from '../memory/memory';
import { acceptSuggestion, dismissSuggestion, pin, reject, remember, undo } from '../notes/carving';
import { addVersion, findNote, requireNote } from '../notes/notes';
import { sameWords } from '../notes/wording';
import { WaymarkError } from '../protocol/errors';
import type { Acted, LibraryAction } from '../protocol/library';
import type { Store } from '../store/store';

const CHANGES: Record<
  Exclude<LibraryAction, 'move' | 'forget'>,
  (store: Store, name: string, reason?: string) => unknown
> = {
  pin: (store, name) => pin(store, name, true),
  unpin: (store, name) => pin(store, name, false),
  reject,
  undo,
  accept: acceptSuggestion,
  dismiss: dismissSuggestion,
};

export function changeNotes(
  { store }: Memory,
  action: keyof typeof CHANGES,
  names: string[],
  reason?: string,
): Promise<Acted> {
  return actOnEach(store, 'transact', names, (name) => CHANGES[action](store, name, reason));
}

/**
 * No transaction spans stores, so each note is copied first and retired after: a crash leaves it in both, never in
 * neither. Its cues, files and sources are the project's, and stay there with its versions.
 */
export async function moveNotes({ store }: Memory, user: Memory, names: string[]): Promise<Acted> {
  const copied = await actOnEach(user.store, 'transact', names, (given) => {
    const { name, body, description, kind, pinned, state } = requireNote(store, given);
    if (state !== 'active') throw new WaymarkError('bad-input', `"${name}" is ${state}. Undo that first.`);
    const there = findNote(user.store, name);
    if (there?.state === 'active' && !sameWords(there.body, body)) {
      throw new WaymarkError(
        'forbidden',
        `User scope has another note named "${name}". Edit or forget that one first.`,
      );
    }
    remember(user.store, { name, body, description, kind });
    if (pinned) pin(user.store, name, true);
  });
  const retired = await actOnEach(store, 'transact', copied.done, (name) => {
    const note = requireNote(store, name);
    const change = {
      state: 'retired',
      reason: 'Moved to user scope.',
      author: 'user',
      date: new Date().toISOString(),
    } as const;
    addVersion(store, note.id, { ...note, ...change, parent: note.version });
  });
  return { ...retired, refused: [...copied.refused, ...retired.refused] };
}

/** For one note, all text is searched for its words. For many, other notes are, and of conversations only their sources. */
export async function forgetNotes(memory: Memory, names: string[]): Promise<Acted> {
  const { store, catalogue } = memory;
  const [only] = names;
  if (only !== undefined && names.length === 1 && findNote(store, only)) {
    const { conversations, notes, files } = await forget(memory, only);
    return { done: names, refused: [], stillIn: [...conversations.map(({ title }) => title), ...notes, ...files] };
  }
  const sources = new Set<string>();
  const echoes = new Set<string>();
  const acted = await actOnEach(store, 'erase', names, (name) => {
    const erased = eraseEverywhere(memory, name);
    for (const echo of erased.echoes) echoes.add(echo);
    for (const { conversation } of erased.sources) sources.add(conversation);
  });
  const titles = catalogue
    .all()
    .filter(({ id }) => sources.has(id))
    .map(titleOf);
  return { ...acted, stillIn: [...titles, ...[...echoes].filter((name) => findNote(store, name))] };
}

/** `work` refuses a note by throwing a `WaymarkError` before it has written anything. */
async function actOnEach(
  store: Store,
  commit: Commit,
  names: string[],
  work: (name: string) => unknown,
): Promise<Acted> {
  const acted: Acted = { done: [], refused: [], stillIn: [] };
  await inBatches(store, commit, [...new Set(names)], (name) => {
    try {
      work(name);
      acted.done.push(name);
    } catch (error) {
      if (!(error instanceof WaymarkError)) throw error;
      acted.refused.push({ name, code: error.code, message: error.message });
    }
  });
  return acted;
}
