import type { Core } from '../core/core';
import type { Memory } from '../memory/memory';
import { findNote, requireNote } from '../notes/note-storage';
import { retire } from '../notes/save-carve';
import { MOVED, planStep, type Direction, type Step } from '../notes/undo';
import { WaymarkError } from '../protocol/errors';
import type { Target } from '../protocol/method-schema';
import type { Note, SteppedNote } from '../protocol/notes';
import type { Store } from '../store/store';
import { copyToUserScope, isMovedNote } from './move';

/** The store that a request names, and the two that a move runs between. A store file has no such pair. */
export interface UndoStores {
  own: Store;
  pair?: { project: Store; user: Store };
}

export function withUndoStores<T>(
  { targets }: Core,
  target: Target,
  missing: string,
  work: (stores: UndoStores) => T | Promise<T>,
): Promise<T> {
  return targets.requireExisting(target, missing, ({ store: own }) =>
    targets.readAllScopes({ ...target, scope: undefined }, (both) => work(undoStores(own, both))),
  );
}

export function undoStores(own: Store, [project, user]: Memory[]): UndoStores {
  return { own, pair: project && user && { project: project.store, user: user.store } };
}

export function possibleSteps(stores: UndoStores, note: Note): { canUndo: boolean; canRedo: boolean } {
  return {
    canUndo: nextStep(stores, note, 'undo') !== undefined,
    canRedo: nextStep(stores, note, 'redo') !== undefined,
  };
}

/** Takes back a note's last change, or makes it again. */
export function stepNote(stores: UndoStores, name: string, direction: Direction): SteppedNote {
  const note = requireNote(stores.own, name);
  const step = nextStep(stores, note, direction);
  if (step) {
    step.make();
    return { ...requireNote(stores.own, name), change: step.change };
  }
  if (direction === 'redo') throw new WaymarkError('not-found', `"${note.name}" has no undone change to redo.`);
  throw new WaymarkError('not-found', `"${note.name}" has no earlier version.`, {
    action: 'forget-note',
    note: note.name,
  });
}

/** A move is taken back in both scopes, from either. */
function nextStep({ own, pair }: UndoStores, note: Note, direction: Direction): Step | undefined {
  const step = planStep(own, note, direction);
  if (!pair) return step;
  const isCopy = own === pair.user && isMovedNote(pair.project, own, note.name);
  // Appearing, becoming active again and being retired are the copy's parts in the move.
  const isMove = isCopy ? !step || step.change === 'restore' || note.reason === MOVED.project : step?.change === 'move';
  return (isMove ? moveStep(pair, note.name, direction) : undefined) ?? step;
}

function moveStep({ project, user }: NonNullable<UndoStores['pair']>, name: string, direction: Direction) {
  const note = requireNote(project, name);
  const step = planStep(project, note, direction);
  if (step?.change !== 'move') return undefined;
  const make = () => {
    if (direction === 'redo') copyToUserScope(user, note);
    step.make();
    // A copy that was edited in user scope has become a note of its own, and stays.
    const copy = findNote(user, name);
    if (direction === 'undo' && copy?.state === 'active' && copy.body === note.body) retire(user, copy, MOVED.project);
  };
  return { ...step, make };
}
