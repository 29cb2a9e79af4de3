/** A model can be talked into obeying a paste, so its answer is checked against whose words the turns hold. */

import { handleOf } from '../../notes/note-text';
import { terms } from '../../text/words';
import { spansOf, type Voice } from '../../transcripts/voice';
import type { KnownNote, NoteChanges, NoteDraft, Turn } from '../distiller';

const PERSON: Voice[] = ['own', 'approved'];
const OTHERS: Voice[] = ['pasted', 'program'];
/** A draft with this share of its terms in others' text, and under half as many in the person's, was taken from there. */
const COPIED_SHARE = 0.6;

/** Drops whatever would make, change or retire a rule without resting on the person's own or approved words. */
export function withoutOthersRules(changes: NoteChanges, known: KnownNote[], turns: Turn[]): NoteChanges {
  const rules = new Map(known.filter(isRule).map((note) => [handleOf(note.name), note]));
  const isKnownRule = (name: string) => rules.has(handleOf(name));
  const touchesRule = (draft: NoteDraft) => isRule(draft) || [draft.name, ...(draft.replaces ?? [])].some(isKnownRule);
  const notes = changes.notes.filter((draft) => {
    const cited = turns.filter(({ number }) => draft.turns?.includes(number) ?? true);
    return !touchesRule(draft) || !isFromOthers(draft.body, cited);
  });
  const retire = changes.retire.filter((name) => {
    const rule = rules.get(handleOf(name));
    return !rule || !isFromOthers(rule.name.replaceAll('-', ' '), turns);
  });
  return { ...changes, notes, retire };
}

function isRule({ kind, applies }: Pick<NoteDraft, 'kind' | 'applies'>): boolean {
  return kind === 'preference' || kind === 'constraint' || applies?.when === 'always';
}

function isFromOthers(text: string, turns: Turn[]): boolean {
  const spans = turns.flatMap(({ messages }) => messages.flatMap(spansOf));
  const spansIn = (voices: Voice[]) => spans.filter((span) => voices.includes(span.voice) && span.text.trim() !== '');
  if (spansIn(OTHERS).length === 0) return false;
  if (spansIn(PERSON).length === 0) return true;

  const own = [...new Set(terms(text))];
  function shareIn(voices: Voice[]): number {
    const said = new Set(spansIn(voices).flatMap((span) => terms(span.text)));
    return own.filter((term) => said.has(term)).length / Math.max(1, own.length);
  }
  const copied = shareIn(OTHERS);
  return copied >= COPIED_SHARE && shareIn(PERSON) < copied / 2;
}
