/**
 * Undo and redo for one note. Going back adds a version that `restores` an earlier one, so the versions alone tell what
 * can be redone, on any machine. A pin is no version, and is kept in `pin_changes` beside the version that it was made at.
 */

import type { Note, NoteChange, Version } from '../protocol/notes';
import type { Store } from '../store/store';
import { addVersion, versionsOf } from './note-storage';
import { sameWords } from './note-text';
import { pinChangesOf, replayPinChange, type PinChange } from './pins';
import { byDate } from './version-order';

export type Direction = 'undo' | 'redo';

/** The `reason` of the version that retires a note when it is moved to the other scope. */
export const MOVED = { user: 'Moved to user scope.', project: 'Moved back to its project.' };

/** An undo or a redo that has been worked out, and not yet made. */
export interface Step {
  change: NoteChange;
  make: () => void;
}

export function planStep(store: Store, note: Note, direction: Direction): Step | undefined {
  const history = new NoteHistory(versionsOf(store, note.id, { withdrawn: true }), versionsOf(store, note.id));
  const current = history.get(note.version);
  if (!current) return undefined;
  const pins = pinChangesOf(store, note.id);

  const pinStep = (pin: PinChange): Step => ({
    change: pin.pinned ? 'pin' : 'unpin',
    make: () => replayPinChange(store, note, pin, direction === 'undo'),
  });
  const versionStep = (change: NoteChange, to: Version): Step => ({
    change,
    make: () =>
      addVersion(store, note.id, { ...to, author: 'user', parent: note.version, restores: to.id, conflicts: false }),
  });

  const { change, before, since } = history.lastChange(current);
  const isAtThisPoint = (pin: PinChange) => since.has(history.original(pin.version)?.id ?? '');
  if (direction === 'undo') {
    const pin = pins.findLast(({ undone }) => !undone);
    if (pin && (!before || isAtThisPoint(pin))) return pinStep(pin);
    return change && before && versionStep(change, before);
  }
  const { undone, trail } = history.undoneVersions(current);
  const pin = pins.find((one) => one.undone && trail.has(one.version));
  const next = undone.at(-1);
  if (pin && (!next || isAtThisPoint(pin))) return pinStep(pin);
  return next && versionStep(history.lastChange(next).change ?? 'edit', next);
}

class NoteHistory {
  private readonly byId: Map<string, Version>;

  /** A carve's parent may have been withdrawn by a redo of its walk, so `all` includes such versions. */
  constructor(
    all: Version[],
    private readonly shown: Version[],
  ) {
    this.byId = new Map(all.map((version) => [version.id, version]));
  }

  get(id?: string): Version | undefined {
    return this.byId.get(id ?? '');
  }

  /** The version that an undo or a redo is a copy of, or else the version itself. */
  original(id: string): Version | undefined {
    return this.follow(this.get(id), ({ restores }) => this.get(restores)).at(-1);
  }

  /** The last change up to a version, and the version before it. `since` holds the versions that only repeat it. */
  lastChange(version: Version): { change?: NoteChange; before?: Version; since: Set<string> } {
    const since = new Set<string>();
    for (let at = this.original(version.id); at && !since.has(at.id);) {
      since.add(at.id);
      const before = this.previous(at);
      const change = before && this.changeBetween(before, at);
      if (change) return { change, before, since };
      at = before && this.original(before.id);
    }
    return { since };
  }

  /** Replays the undos and redos since the last real change. `undone` ends with the version to redo first. */
  undoneVersions(current: Version): { undone: Version[]; trail: Set<string> } {
    const trail = this.follow(current, ({ restores, parent }) => (restores ? this.get(parent) : undefined)).reverse();
    const undone: Version[] = [];
    for (const [at, { restores }] of trail.entries()) {
      const from = trail[at - 1];
      if (from && restores === undone.at(-1)?.id) undone.pop();
      else if (from) undone.push(from);
    }
    return { undone, trail: new Set(trail.map(({ id }) => id)) };
  }

  /** The walker's versions are ordered by when they were said, whichever was filed first. A carve follows its parent. */
  private previous(version: Version): Version | undefined {
    if (version.author !== 'walker') return this.get(version.parent);
    return this.shown.toSorted(byDate).findLast((other) => other.author === 'walker' && byDate(other, version) < 0);
  }

  private changeBetween(before: Version, after: Version): NoteChange | undefined {
    const [byWalker, sameText] = [after.author === 'walker', sameWords(before.body, after.body)];
    const suggestions = this.shown.filter(
      ({ author, parent }) => before.author !== 'walker' && author === 'walker' && parent === before.id,
    );
    const isAccepted = suggestions.some(({ body, date }) => body === after.body && date === after.date);
    if (!byWalker && isAccepted) return 'accept';
    if (after.state !== before.state) {
      if (after.reason === MOVED.user) return 'move';
      if (after.state !== 'active') return STATE_CHANGES[after.state];
      if (sameText && !byWalker) return 'restore';
    }
    if (!sameText || after.state !== before.state) return byWalker ? 'update' : 'edit';
    if (byWalker) return undefined;
    if (suggestions.length > 0 && after.date === before.date) return 'dismiss';
    const details = ({ description, kind, files, hashes }: Version) =>
      JSON.stringify([description, kind, files, hashes]);
    return details(before) === details(after) ? undefined : 'edit';
  }

  /** An imported file can link versions in a circle, so none is visited twice. */
  private follow(first: Version | undefined, next: (version: Version) => Version | undefined): Version[] {
    const seen = new Set<Version>();
    for (let at = first; at && !seen.has(at); at = next(at)) seen.add(at);
    return [...seen];
  }
}

const STATE_CHANGES = { rejected: 'reject', retired: 'retire', archived: 'archive' } as const;
