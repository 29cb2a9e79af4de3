/** Applies one action to many notes. A note that cannot be changed is reported, and does not stop the rest. */

import { titleOf } from '../conversations/catalogue';
import type { Core } from '../core/core';
import { inBatches, type CommitKind } from '../memory/batches';
import type { Memory } from '../memory/memory';
import { acceptSuggestion, dismissSuggestion, pin, reject, remember, undo } from '../notes/save-carve';
import { addVersion, findNote, requireNote } from '../notes/note-storage';
import { sameWords } from '../notes/note-text';
import { failureOf, WaymarkError } from '../protocol/errors';
import type { BulkActionResult, LibraryAction } from '../protocol/library';
import type { Target } from '../protocol/method-schema';
import type { Store } from '../store/store';
import { eraseEverywhere, forget } from './forget';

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

export function actOnNotes(
  { targets }: Core,
  target: Target,
  action: LibraryAction,
  names: string[],
  reason?: string,
): Promise<BulkActionResult> {
  return targets.requireExisting(target, 'such note', (memory) => {
    const { store, scope } = memory;
    if (action === 'forget') return forgetNotes(memory, names);
    if (action !== 'move') return actOnEach(store, 'transact', names, (name) => CHANGES[action](store, name, reason));
    if (scope === 'user') throw new WaymarkError('bad-usage', 'Those notes are in user scope already.');
    return targets.write({ cwd: target.cwd, scope: 'user' }, (user) => moveToUserScope(memory, user, names));
  });
}

/**
 * No transaction spans stores, so each note is copied first and retired after: a crash leaves it in both, never in
 * neither. Its cues, files and sources are the project's, and stay there with its versions.
 */
async function moveToUserScope({ store }: Memory, user: Memory, names: string[]): Promise<BulkActionResult> {
  const copied = await actOnEach(user.store, 'transact', names, (requestedName) => {
    const { name, body, description, kind, pinned, state } = requireNote(store, requestedName);
    if (state !== 'active') throw new WaymarkError('bad-input', `"${name}" is ${state}. Undo that first.`);
    const existing = findNote(user.store, name);
    if (existing?.state === 'active' && !sameWords(existing.body, body)) {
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

/**
 * To report where the words remain, one note is searched for in all stored text. For several notes that would be slow,
 * so only other notes are searched, and their source conversations are listed unread.
 */
async function forgetNotes(memory: Memory, names: string[]): Promise<BulkActionResult> {
  const { store, catalogue } = memory;
  const [only] = names;
  if (only !== undefined && names.length === 1 && findNote(store, only)) {
    const { conversations, notes, files } = await forget(memory, only);
    return { done: names, refused: [], stillIn: [...conversations.map(({ title }) => title), ...notes, ...files] };
  }
  const sources = new Set<string>();
  const echoes = new Set<string>();
  const result = await actOnEach(store, 'erase', names, (name) => {
    const erased = eraseEverywhere(memory, name);
    for (const echo of erased.similarNotes) echoes.add(echo);
    for (const { conversation } of erased.sources) sources.add(conversation);
  });
  const titles = catalogue
    .all()
    .filter(({ id }) => sources.has(id))
    .map(titleOf);
  return { ...result, stillIn: [...titles, ...[...echoes].filter((name) => findNote(store, name))] };
}

/** To refuse a note, `work` must throw a `WaymarkError` before it has written anything. */
async function actOnEach(
  store: Store,
  commit: CommitKind,
  names: string[],
  work: (name: string) => unknown,
): Promise<BulkActionResult> {
  const result: BulkActionResult = { done: [], refused: [], stillIn: [] };
  await inBatches(store, commit, [...new Set(names)], (name) => {
    try {
      work(name);
      result.done.push(name);
    } catch (error) {
      if (!(error instanceof WaymarkError)) throw error;
      result.refused.push({ name, ...failureOf(error) });
    }
  });
  return result;
}
