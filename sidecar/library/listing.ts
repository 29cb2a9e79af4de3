import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { Memory } from '../memory/memory';
import type { Worktree } from '../memory/worktree';
import { staleFiles } from '../notes/files';
import { noteById } from '../notes/notes';
import type { LibraryNote } from '../protocol/library';
import type { Store } from '../store/store';
import { newId } from '../system/ids';

const NOTES_PER_TURN = 250;

type Row = Omit<LibraryNote, 'scope' | 'pinned' | 'suggested'> &
  Record<'pinned' | 'suggested' | 'hasFiles', number> & { id: string };

/** Names the state of each open store's notes, so that a client need not fetch an unchanged list again. */
export class Revisions {
  private readonly current = new WeakMap<Store, string>();

  of(memories: Memory[]): string {
    return memories.map(({ store }) => this.current.get(store) ?? this.watch(store)).join(' ');
  }

  private watch(store: Store): string {
    store.onCommit((changes) => {
      if (changes.some(({ table }) => table === 'notes' || table === 'versions')) this.current.set(store, newId());
    });
    const first = newId();
    this.current.set(store, first);
    return first;
  }
}

/** Latest first. It reads a page at a time, so that no prompt's recall waits for a large library. */
export async function listLibrary(memories: Memory[], worktree: Worktree | undefined): Promise<LibraryNote[]> {
  const notes: LibraryNote[] = [];
  for (const { store, scope } of memories) {
    for (let page = pageAfter(store, ''); page.length > 0; page = pageAfter(store, page.at(-1)?.id ?? '')) {
      for (const { id, hasFiles, pinned, suggested, ...row } of page) {
        const whole = hasFiles && scope === 'project' ? noteById(store, id) : undefined;
        const stale = whole && worktree ? staleFiles(whole, (file) => worktree.hashOf(file)) : [];
        notes.push({
          ...row,
          scope,
          pinned: pinned === 1,
          suggested: suggested === 1,
          ...(stale.length > 0 && { stale }),
        });
      }
      await yieldTurn();
    }
  }
  return notes.sort((a, b) => Number(a.date < b.date) - Number(a.date > b.date));
}

function pageAfter(store: Store, id: string): Row[] {
  return store.all<Row>(
    `SELECT notes.id, name, description, kind, author, date, state, pinned,
       suggestion IS NOT NULL AS suggested, files <> '[]' AS hasFiles
     FROM notes JOIN versions ON versions.id = notes.version WHERE notes.id > ? ORDER BY notes.id LIMIT ?`,
    [id, NOTES_PER_TURN],
  );
}
