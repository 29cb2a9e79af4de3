import type { Conversation } from '../conversations/catalogue';
import type { WalkEffects } from '../conversations/ledger';
import { saveWalkerNote, retireNote, type NoteEffect, type WalkOrigin } from '../notes/save-walker-note';
import { handleOf } from '../notes/note-text';
import type { Store } from '../store/store';
import type { NoteProvenance } from './note-provenance';
import type { NoteDraft } from './distiller';
import { addEffects, noEffects } from './footprint';
import { citedTurns, messagesOf, shownText, type TurnBatch, type TurnSegment } from './turns';

/** How many of the user's earlier messages contribute to a note's cues. */
const CUE_TURNS = 3;

export interface SaveContext {
  store: Store;
  walk: string;
  conversation: Conversation;
  batch: TurnBatch;
  /** Each draft's provenance. The key `undefined` holds the provenance for retired notes. */
  provenance?: ReadonlyMap<NoteDraft | undefined, NoteProvenance>;
}

/**
 * Saves a distiller's drafts and retires the notes that it names. Call it in the transaction that marks the batch's
 * messages.
 */
export function saveNotes(context: SaveContext, drafts: readonly NoteDraft[], retire: readonly string[]): WalkEffects {
  const { store, batch } = context;
  const effects: (NoteEffect | undefined)[] = drafts.map((draft) => {
    const cited = citedTurns(batch, draft);
    if (cited.length === 0) return undefined;
    const leadUp = draft.cues === undefined ? cueTexts(batch, cited) : [draft.cues];
    const { files = draft.files, hashes } = context.provenance?.get(draft) ?? {};
    return saveWalkerNote(store, { ...draft, files, hashes, cueTexts: leadUp }, originOf(context, cited, draft));
  });
  const written = new Set(
    drafts.filter((draft) => citedTurns(batch, draft).length > 0).map(({ name }) => handleOf(name)),
  );
  for (const name of retire) {
    if (!written.has(handleOf(name))) effects.push(retireNote(store, name, originOf(context, batch.turns)));
  }
  return effects.reduce(
    (all, effect) => (effect ? addEffects(all, { ...noEffects(), [effect.kind]: [effect.note] }) : all),
    noEffects(),
  );
}

function originOf(
  { walk, conversation, provenance: grounds }: SaveContext,
  cited: TurnSegment[],
  draft?: NoteDraft,
): WalkOrigin {
  const { branch, commit } = grounds?.get(draft) ?? {};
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
