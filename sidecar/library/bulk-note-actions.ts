/** Applies one action to many notes. A note that cannot be changed is reported, and does not stop the rest. */

import { titleOf } from '../conversations/titles';
import type { Core } from '../core/core';
import { inBatches, type CommitKind } from '../store/batches';
import type { Memory } from '../memory/memory';
import { acceptSuggestion, dismissSuggestion, pin, reject, restore, retire } from '../notes/save-carve';
import { findNote, requireNote } from '../notes/note-storage';
import { MOVED } from '../notes/undo';
import { failureOf, WaymarkError } from '../protocol/errors';
import type { BulkActionResult, LibraryAction } from '../protocol/library';
import type { Target } from '../protocol/method-schema';
import type { NoteChange } from '../protocol/notes';
import type { Store } from '../store/store';
import { eraseEverywhere, forEachOtherHalf, forget, ruleFilesHolding } from './forget';
import { copyToUserScope } from './move';
import { stepNote, withUndoStores } from './undo';
import { giveWay } from '../system/time-slices';

const CHANGES: Record<
  Exclude<LibraryAction, 'move' | 'forget' | 'undo' | 'redo'>,
  (store: Store, name: string, reason?: string) => unknown
> = {
  pin: (store, name) => pin(store, name, true),
  unpin: (store, name) => pin(store, name, false),
  reject,
  restore,
  accept: acceptSuggestion,
  dismiss: dismissSuggestion,
};

export function actOnNotes(
  core: Core,
  target: Target,
  action: LibraryAction,
  names: string[],
  reason?: string,
): Promise<BulkActionResult> {
  const { targets } = core;
  if (action === 'undo' || action === 'redo') {
    return withUndoStores(core, target, 'such note', async (stores) => {
      const changes: NoteChange[] = [];
      const step = (name: string) => changes.push(stepNote(stores, name, action).change);
      // A move spans two stores, so each step commits by itself, in order.
      return { ...(await actOnEach(stores.own, undefined, names, step)), changes };
    });
  }
  return targets.requireExisting(target, 'such note', (memory) => {
    const { store, scope } = memory;
    if (action === 'forget') return forgetNotes(core, target, memory, names);
    if (action !== 'move') return actOnEach(store, 'transact', names, (name) => CHANGES[action](store, name, reason));
    if (scope === 'user') throw new WaymarkError('bad-usage', 'Those notes are in user scope already.');
    return targets.write({ cwd: target.cwd, scope: 'user' }, (user) => moveToUserScope(memory, user, names));
  });
}

async function moveToUserScope({ store }: Memory, user: Memory, names: string[]): Promise<BulkActionResult> {
  const copied = await actOnEach(user.store, 'transact', names, (name) => {
    const note = requireNote(store, name);
    if (note.state !== 'active')
      throw new WaymarkError('bad-input', `"${note.name}" is ${note.state}. Restore it first.`);
    copyToUserScope(user.store, note);
  });
  const retired = await actOnEach(store, 'transact', copied.done, (name) =>
    retire(store, requireNote(store, name), MOVED.user),
  );
  return { ...retired, refused: [...copied.refused, ...retired.refused] };
}

/**
 * To report where the words remain, one note is searched for in all stored text. For several notes that would be slow,
 * so only other notes are searched, and their source conversations are listed unread.
 */
async function forgetNotes(core: Core, target: Target, memory: Memory, names: string[]): Promise<BulkActionResult> {
  const [only] = names;
  if (only !== undefined && names.length === 1 && findNote(memory.store, only)) {
    const { conversations, notes, files, writtenTo } = await forget(core, target, memory, only);
    return {
      done: names,
      refused: [],
      stillIn: [...writtenTo, ...conversations.map(({ title }) => title), ...notes, ...files],
    };
  }
  const stillIn: string[] = [];
  await forEachOtherHalf(core, target, memory, names, async (other, moved) => {
    stillIn.push(...(await eraseNotes(other, moved)).stillIn);
  });
  const result = await eraseNotes(memory, names);
  const writtenTo = await ruleFilesHolding(core, target, result.done);
  return { ...result, stillIn: [...writtenTo, ...result.stillIn, ...stillIn] };
}

async function eraseNotes(memory: Memory, names: string[]): Promise<BulkActionResult> {
  const { store, catalogue } = memory;
  const sources = new Set<string>();
  const echoes = new Set<string>();
  function erase(name: string): void {
    const erased = eraseEverywhere(memory, name);
    for (const echo of erased.similarNotes) echoes.add(echo);
    for (const { conversation } of erased.sources) sources.add(conversation);
  }
  const result = await memory.traces.before(names, () => actOnEach(store, 'erase', names, erase));
  const titles = catalogue
    .all()
    .filter(({ id }) => sources.has(id))
    .map(titleOf);
  return { ...result, stillIn: [...titles, ...[...echoes].filter((name) => findNote(store, name))] };
}

/** To refuse a note, `work` must throw a `WaymarkError` before it has written anything. */
async function actOnEach(
  store: Store,
  commit: CommitKind | undefined,
  names: string[],
  work: (name: string) => unknown,
): Promise<BulkActionResult> {
  const result: BulkActionResult = { done: [], refused: [], stillIn: [] };
  function attempt(name: string): void {
    try {
      work(name);
      result.done.push(name);
    } catch (error) {
      if (!(error instanceof WaymarkError)) throw error;
      result.refused.push({ name, ...failureOf(error) });
    }
  }
  if (commit) await inBatches(store, commit, [...new Set(names)], attempt);
  else
    for (const name of new Set(names)) {
      attempt(name);
      await giveWay();
    }
  return result;
}
