import type { Core } from '../core/core';
import { worktreeOf } from '../core/worktrees';
import type { Memory } from '../memory/memory';
import type { Worktree } from '../memory/worktree';
import { staleFiles } from '../notes/file-hashes';
import { noteById } from '../notes/note-storage';
import type { LibraryNote } from '../protocol/library';
import type { CheckedParams } from '../protocol/methods';
import type { Store } from '../store/store';
import { newId } from '../system/ids';
import { giveWay } from '../system/time-slices';

const PAGE_SIZE = 250;

type Row = Omit<LibraryNote, 'scope' | 'pinned' | 'suggested' | 'body' | 'sharedBy'> &
  Record<'pinned' | 'suggested' | 'hasFiles', number> & { id: string; body: string | null; sharedBy: string | null };

/**
 * Keeps a token for each open store that changes whenever its notes do, so that a client can skip an unchanged list.
 */
export class LibraryRevisions {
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

/**
 * The notes of the project and of user scope, and teammates' if asked. They are left out if the client has the current
 * revision.
 */
export async function listLibrary(
  core: Core,
  revisions: LibraryRevisions,
  { target, known, team }: CheckedParams<'library/list'>,
): Promise<{ revision: string; notes?: LibraryNote[] }> {
  const teamAddresses = team ? await core.targets.teamAddresses(target) : [];
  return core.targets.readAllScopes(target, (own) =>
    core.memories.useExisting(teamAddresses, async (teammates) => {
      const memories = [...own, ...teammates];
      const revision = revisions.of(memories);
      if (revision === known) return { revision };
      return { revision, notes: withoutShadowed(await readRows(memories, await worktreeOf(core, target))) };
    }),
  );
}

/** A teammate's note is opened by its name, which leads to the project's own note if that has the same. */
function withoutShadowed(notes: LibraryNote[]): LibraryNote[] {
  const taken = new Set(
    notes.flatMap(({ name, scope, sharedBy }) => (scope === 'project' && sharedBy === undefined ? name : [])),
  );
  return notes.filter(({ name, sharedBy }) => sharedBy === undefined || !taken.has(name));
}

/** Latest first. It yields between pages, so that a large library does not delay a recall. */
async function readRows(memories: Memory[], worktree: Worktree | undefined): Promise<LibraryNote[]> {
  const notes: LibraryNote[] = [];
  for (const { store, scope } of memories) {
    for (let page = pageAfter(store, ''); page.length > 0; page = pageAfter(store, page.at(-1)?.id ?? '')) {
      for (const { id, hasFiles, pinned, suggested, body, sharedBy, ...row } of page) {
        const fullNote = hasFiles && scope === 'project' ? noteById(store, id) : undefined;
        const stale = fullNote && worktree ? staleFiles(fullNote, (file) => worktree.hashOf(file)) : [];
        notes.push({
          ...row,
          scope,
          pinned: pinned === 1,
          suggested: suggested === 1,
          ...(body !== null && { body }),
          ...(sharedBy !== null && { sharedBy }),
          ...(stale.length > 0 && { stale }),
        });
      }
      await giveWay();
    }
  }
  return notes.sort((a, b) => Number(a.date < b.date) - Number(a.date > b.date));
}

function pageAfter(store: Store, id: string): Row[] {
  return store.all<Row>(
    `SELECT notes.id, name, description, kind, author, date, state, pinned, shared_by AS sharedBy,
       suggestion IS NOT NULL AS suggested, files <> '[]' AND kind != 'episode' AS hasFiles,
       iif(kind = 'episode', body, NULL) AS body
     FROM notes JOIN versions ON versions.id = notes.version WHERE notes.id > ? ORDER BY notes.id LIMIT ?`,
    [id, PAGE_SIZE],
  );
}
