import type { Conversation } from '../conversations/catalogue';
import type { Effects } from '../conversations/ledger';
import { fileNote, retireNote, type Effect, type Origin } from '../notes/filing';
import { handleOf } from '../notes/wording';
import type { Store } from '../store/store';
import type { Grounds } from './note-provenance';
import type { Draft } from './distiller';
import { addEffects, noEffects } from './footprint';
import { messagesOf, shownText, type Piece, type Stretch } from './turns';

/** How many of the person's earlier messages lend a note their words. */
const LEAD_UP_TURNS = 3;

export interface Stamp {
  store: Store;
  walk: string;
  conversation: Conversation;
  piece: Piece;
  /** What each draft rests on, and under `undefined` what a retirement does. */
  grounds?: ReadonlyMap<Draft | undefined, Grounds>;
}

/** Files a distiller's answer. Call it in the transaction that marks the piece's messages. */
export function stampAnswer(stamp: Stamp, drafts: readonly Draft[], retire: readonly string[]): Effects {
  const { store, piece } = stamp;
  const effects: (Effect | undefined)[] = drafts.map((draft) => {
    const cited = citedTurns(piece, draft);
    if (cited.length === 0) return undefined;
    const leadUp = draft.cues === undefined ? leadUpTo(piece, cited) : [draft.cues];
    const { files = draft.files, hashes } = stamp.grounds?.get(draft) ?? {};
    return fileNote(store, { ...draft, files, hashes, leadUp }, originOf(stamp, cited, draft));
  });
  const written = new Set(
    drafts.filter((draft) => citedTurns(piece, draft).length > 0).map(({ name }) => handleOf(name)),
  );
  for (const name of retire) {
    if (!written.has(handleOf(name))) effects.push(retireNote(store, name, originOf(stamp, piece.turns)));
  }
  return effects.reduce(
    (all, effect) => (effect ? addEffects(all, { ...noEffects(), [effect.kind]: [effect.note] }) : all),
    noEffects(),
  );
}

/** A draft that cites background alone cites nothing. One whose numbers are all made up belongs to every new turn. */
export function citedTurns({ background, turns }: Piece, draft: Draft): Stretch[] {
  const real = (draft.turns ?? []).filter((number) => number >= 1 && number <= background.length + turns.length);
  return real.length === 0 ? turns : turns.filter((_, index) => real.includes(background.length + index + 1));
}

function originOf({ walk, conversation, grounds }: Stamp, cited: Stretch[], draft?: Draft): Origin {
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

/** People come back with the symptom, which they described in their own words at or before the turns cited. */
function leadUpTo({ background, turns }: Piece, cited: Stretch[]): string[] {
  const all = [...background, ...turns];
  const before = all.slice(
    0,
    all.findIndex((turn) => cited.includes(turn)),
  );
  const said = (role: string, from: Stretch[]) =>
    messagesOf(from).flatMap((message) => (message.role === role ? shownText(message).slice(0, 600) : []));
  return [
    ...said('user', all.slice(0, 1)),
    ...said('user', cited),
    ...said('user', before.slice(-LEAD_UP_TURNS).reverse()),
    ...said('assistant', cited),
  ];
}
