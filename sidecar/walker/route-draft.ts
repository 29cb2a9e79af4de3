import { findNote, versionsOf } from '../notes/note-storage';
import { handleOf } from '../notes/note-text';
import { findRejected, findRetold, makesRedundant, openName, saysTheSame } from '../notes/repeats';
import type { Note } from '../protocol/notes';
import type { IndexedStore } from '../ranking/corpus';
import { findSimilarNotes } from '../ranking/similar-notes';
import type { NoteDraft } from './distiller';

const SIMILAR_NOTES = 8;

/** Where a draft goes: into the note of this name, or nowhere, since a carve has already settled what it says. */
export type DraftDestination = { name: string } | { settledBy: Note };

/**
 * A distiller names notes freely and is not shown the rejected ones, so a draft is matched by what it states. `said`
 * holds the keys of the messages that are being walked. Route all drafts before saving any.
 */
export function routeDrafts(memory: IndexedStore, drafts: NoteDraft[], said: readonly string[]) {
  const taken = new Set(drafts.map(({ name }) => handleOf(name)));
  return drafts.map((draft) => {
    const route = routeDraft(memory, draft, said, taken);
    if ('name' in route) taken.add(handleOf(route.name));
    return { draft, route };
  });
}

/** `taken` holds the handles that other drafts are filed under, which this one must not overwrite. */
function routeDraft(
  memory: IndexedStore,
  draft: NoteDraft,
  said: readonly string[],
  taken: Set<string>,
): DraftDestination {
  const { store } = memory;
  const { body } = draft;
  const named = findNote(store, draft.name);
  const retold = findRetold(store, body, said);
  // Ids sort by age, so this carve was made with the walker's version in view.
  if (retold && retold.note.author !== 'walker' && retold.version < retold.note.version)
    return { settledBy: retold.note };
  const rejected = findRejected(store, body);
  if (rejected) return { name: rejected.name };

  const carves = findSimilarNotes([memory], body, SIMILAR_NOTES).hits.filter(
    ({ author, state }) => author !== 'walker' && state === 'active',
  );
  const twin = draft.append ? undefined : carves.find((carve) => makesRedundant(carve.body, body));
  if (twin) return { settledBy: twin };
  if (named?.state === 'active') return { name: draft.name };

  const corrected = carves.find(({ id }) => versionsOf(store, id).some((version) => saysTheSame(version.body, body)));
  // A note that outlives a redo also rests on other messages. It keeps its name, so that their order still decides.
  const home = corrected ?? retold?.note;
  const unavailable = [...taken, ...(draft.replaces ?? []).map(handleOf)];
  if (home && !unavailable.includes(handleOf(home.name))) return { name: home.name };
  return {
    name: openName(store, draft.name, (note) => note.author !== 'walker' && !saysTheSame(note.body, body)),
  };
}
