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
  const notes = changes.notes.flatMap((draft) => {
    const cited = turns.filter(({ number }) => draft.turns?.includes(number) ?? true);
    return touchesRule(draft) ? (inPersonsWords(draft, cited) ?? []) : draft;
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

/** A rule of the person's whose body copies a paste, say as an example, is kept by its description alone. */
function inPersonsWords(draft: NoteDraft, turns: Turn[]): NoteDraft | undefined {
  const { body, description = body } = draft;
  if (isFromOthers(description, turns)) return undefined;
  if (!isFromOthers(body, turns)) return draft;
  const isTheirs = shareIn(description, turns, PERSON) > 2 * shareIn(description, turns, OTHERS);
  return isTheirs ? { ...draft, body: description } : undefined;
}

function isFromOthers(text: string, turns: Turn[]): boolean {
  if (textIn(turns, OTHERS) === '') return false;
  if (textIn(turns, PERSON) === '') return true;
  const copied = shareIn(text, turns, OTHERS);
  return copied >= COPIED_SHARE && shareIn(text, turns, PERSON) < copied / 2;
}

function textIn(turns: Turn[], voices: Voice[]): string {
  const spans = turns.flatMap(({ messages }) => messages.flatMap(spansOf));
  return spans
    .flatMap(({ voice, text }) => (voices.includes(voice) ? text : []))
    .join('\n')
    .trim();
}

/** The share of a text's terms that were said in some voices. */
function shareIn(text: string, turns: Turn[], voices: Voice[]): number {
  const [own, said] = [new Set(terms(text)), new Set(terms(textIn(turns, voices)))];
  return [...own].filter((term) => said.has(term)).length / Math.max(1, own.size);
}
