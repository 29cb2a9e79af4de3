import type { Conversation } from '../conversations/catalogue';
import type { WalkEffects } from '../conversations/ledger';
import { saveWalkerNote, retireNote, type NoteEffect, type WalkOrigin } from '../notes/save-walker-note';
import { findNote } from '../notes/note-storage';
import { writePin } from '../notes/pins';
import type { Note } from '../protocol/notes';
import { describeBody, extendDescription, handleOf } from '../notes/note-text';
import { makesRedundant } from '../notes/repeats';
import type { IndexedStore } from '../ranking/corpus';
import { scrub } from '../text/scrub';
import type { NoteProvenance } from './note-provenance';
import type { NoteChanges, NoteDraft } from './distiller';
import { addEffects, noEffects } from './footprint';
import { recordSaying } from './record-sayings';
import { routeDrafts, type DraftDestination } from './route-draft';
import { citedTurns, keysOf, messagesOf, shownText, type TurnBatch, type TurnSegment } from './turns';

/** How many of the user's earlier messages contribute to a note's cues. */
const CUE_TURNS = 3;

export interface SaveContext {
  memory: IndexedStore;
  walk: string;
  conversation: Conversation;
  batch: TurnBatch;
  /** Each draft's provenance. The key `undefined` holds the provenance for retired notes. */
  provenance?: ReadonlyMap<NoteDraft | undefined, NoteProvenance>;
}

/**
 * Saves a distiller's changes to the notes. Call it in the transaction that marks the batch's
 * messages.
 */
export function saveNotes(context: SaveContext, { notes, retire, reinforce = [] }: NoteChanges): WalkEffects {
  const { memory, batch } = context;
  const { store } = memory;
  const cited = notes.filter((draft) => citedTurns(batch, draft).length > 0);
  const drafts = routeDrafts(memory, cited, keysOf(batch.turns));
  const nameOf = (route: DraftDestination) => ('name' in route ? route.name : route.settledBy.name);
  const written = new Set(drafts.map(({ route }) => handleOf(nameOf(route))));
  const unwritten = (names: readonly string[]) => names.filter((name) => !written.has(handleOf(name)));
  const origin = originOf(context, batch.turns);

  const effects = drafts.map(({ draft, route }): NoteEffect | undefined => {
    if ('name' in route) return saveDraft(context, draft, route.name);
    if (makesRedundant(route.settledBy.body, draft.body))
      recordSaying(context, route.settledBy, citedTurns(batch, draft));
    return route.settledBy.state === 'active' ? { kind: 'protected', note: route.settledBy.id } : undefined;
  });
  // A note is retired for a successor only if that stands, which a forgotten or rejected one does not.
  const succeeded = drafts.filter(({ route }) => findNote(store, nameOf(route))?.state === 'active');
  // An update that a carve already states outdates the note that it was meant for.
  const outdated = succeeded.flatMap(({ draft: { name, body, append, replaces = [] }, route }) =>
    'settledBy' in route &&
    !append &&
    findNote(store, name)?.author === 'walker' &&
    makesRedundant(route.settledBy.body, body)
      ? [name, ...replaces]
      : replaces,
  );
  const retired = unwritten([...retire, ...outdated]);
  for (const name of new Set(retired)) effects.push(retireNote(store, name, origin));
  for (const name of unwritten(reinforce)) {
    const note = findNote(store, name);
    if (note?.state !== 'active') continue;
    recordSaying(context, note, batch.turns);
    const { body, description } = note;
    effects.push(saveWalkerNote(store, { name, body, description, cueTexts: [] }, origin));
  }
  return effects.reduce(
    (all, effect) => (effect ? addEffects(all, { ...noEffects(), [effect.kind]: [effect.note] }) : all),
    noEffects(),
  );
}

function saveDraft(context: SaveContext, draft: NoteDraft, name: string): NoteEffect | undefined {
  const { batch } = context;
  const { store } = context.memory;
  const cited = citedTurns(batch, draft);
  const { files = draft.files, hashes } = context.provenance?.get(draft) ?? {};
  const earlier = findNote(store, name);
  const extended = draft.append ? earlier : undefined;
  const proposed = {
    ...draft,
    name,
    ...(extended?.state === 'active' && appended(extended, draft)),
    files,
    hashes,
    cueTexts: draft.cues === undefined ? cueTexts(batch, cited) : [draft.cues],
    predecessors: draft.replaces?.flatMap((name) => findNote(store, name) ?? []),
  };
  const effect = saveWalkerNote(store, proposed, originOf(context, cited, draft));
  if (!earlier || makesRedundant(earlier.body, draft.body)) recordSaying(context, findNote(store, name), cited);
  if (effect?.kind === 'created' && proposed.predecessors?.some(({ pinned }) => pinned))
    writePin(store, effect.note, true);
  return effect;
}

/** The distiller has not seen the whole note, so all that it says about itself stays, and the addition joins it. */
function appended({ body, description, kind, applies }: Note, addition: NoteDraft) {
  if (body.includes(addition.body.trim())) return { body, description, kind, applies };
  const added = describeBody(scrub(addition.body).trim(), addition.description);
  return { body: `${body} ${addition.body}`, description: extendDescription(description, added), kind, applies };
}

function originOf(
  { walk, conversation, provenance }: SaveContext,
  cited: TurnSegment[],
  draft?: NoteDraft,
): WalkOrigin {
  const { branch, commit } = provenance?.get(draft) ?? {};
  const messages = messagesOf(cited);
  const spoken = messages.filter((message) => message.role !== 'tool');
  const ids = (spoken.length > 0 ? spoken : messages).map((message) => message.id);
  const { key = '', at = conversation.lastAt } = messages.at(-1) ?? {};
  return {
    walk,
    said: key,
    date: at,
    branch,
    commit,
    source: { conversation: conversation.id, path: conversation.path ?? undefined, messages: ids },
  };
}

/**
 * The text that a note's cues come from. Users later ask about the symptom, which they described in their own words in
 * or before the cited turns.
 */
function cueTexts({ background, turns }: TurnBatch, cited: TurnSegment[]): string[] {
  const all = [...background, ...turns];
  const before = all.slice(
    0,
    all.findIndex((turn) => cited.includes(turn)),
  );
  const textsOf = (role: string, from: TurnSegment[]) =>
    messagesOf(from).flatMap((message) => (message.role === role ? shownText(message).slice(0, 600) : []));
  return [
    ...textsOf('user', all.slice(0, 1)),
    ...textsOf('user', cited),
    ...textsOf('user', before.slice(-CUE_TURNS).reverse()),
    ...textsOf('assistant', cited),
  ];
}
