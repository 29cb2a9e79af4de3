/** Turns what a turn holds into new, changed and retired notes. */

import { categoryOf, rivalsOf } from '../../text/known-tools';
import { words } from '../../text/words';
import { commandOfNote, programOf, type ProjectCommand } from './commands';
import { descriptionOf, originalOf, withLaterWords } from './later-quotes';
import { changeMadeBy, changeToCommand, repeats, type ChangeEffect } from './later-words';
import { appliesOf, filesNamedIn, nameFor } from './note-fields';
import type { PendingNote, PendingNotes } from './pending-notes';
import type { Remark, StatedSentence } from './statements';

/** These tell what happened, which later words cannot change. */
const HISTORY_KINDS = new Set<string | undefined>(['result', 'episode']);

/** Applies a remark to the notes that it bears on, and files the statement that it makes. */
export function fileRemark(notes: PendingNotes, remark: Remark, turn: number): void {
  const { statement, text } = remark;
  const related = notesNear(notes, text);
  const repeated = statement && related.find(({ body }) => repeats(statement.body, originalOf(body)));
  let name = repeated?.name;
  for (const [note, effect] of effectsOf(
    remark,
    related.filter((note) => note !== repeated),
  )) {
    const takesOver = effect === 'ends' && statement && name === undefined && commandOfNote(note) === undefined;
    if (takesOver) name = note.name;
    else changeNote(notes, note, effect, text, turn);
  }
  if (!statement) return;
  // Saying a rule again confirms it, whatever was said in between.
  const body = repeated ? originalOf(repeated.body) : statement.body;
  notes.write({
    name: name ?? freeName(notes, body),
    body,
    description: repeated?.body === body ? repeated.description : descriptionOf(body),
    kind: repeated?.kind ?? statement.kind,
    applies: repeated?.applies?.when === 'always' ? repeated.applies : appliesOf({ ...statement, body }),
    files: filesNamedIn(body),
    turns: [turn],
  });
}

/** Applies a remark from a conversation that is later, but was filed first, to the notes that are only now found. */
export function applyHindsight(notes: PendingNotes, remark: Remark): void {
  const { statement, text } = remark;
  const found = notesNear(notes, text).filter(
    ({ name, body }) => notes.isDraft(name) && !(statement && repeats(statement.body, originalOf(body))),
  );
  for (const [note, effect] of effectsOf(remark, found)) changeNote(notes, note, effect, text);
}

/** Applies words that name no subject, such as "scratch that", to the note of the statement before them. */
export function changeLast(
  notes: PendingNotes,
  last: StatedSentence,
  effect: ChangeEffect,
  said: string,
  turn: number,
): void {
  const note = notes.related(last.body).find(({ body }) => originalOf(body) === last.body);
  if (note) changeNote(notes, note, effect, said, turn);
}

/** A command gives way only to a rival's, or to one with a setting that it needs, so two that work cannot take turns. */
export function fileCommand(notes: PendingNotes, found: ProjectCommand, turn: number): void {
  const { form, name, command, body, cues } = found;
  const program = programOf(command);
  const known = notes.named(name);
  const isRival = known && rivalsOf(program).includes(programOf(commandOfNote(known) ?? ''));
  if (known && (originalOf(known.body) === body || (!isRival && form !== 'setting that a command needs'))) return;
  // An agent may run a program that the person has ruled out, and succeed.
  const isRuledOut = notesNear(notes, program).some(
    ({ body: text, applies }) =>
      applies?.when === 'always' &&
      changeToCommand({ text, statement: { form, kind: 'constraint', body: text } }, command) === 'ends',
  );
  if (isRuledOut) return;
  const applies = { when: 'commands' as const, to: [command.slice(command.indexOf(program)).replace(' <tests>', '')] };
  notes.write({ name, body, description: descriptionOf(body), kind: 'procedure', applies, cues, turns: [turn] });
}

/** A note on a rival tool shares no word with the text, so the rivals' names are looked up too. */
function notesNear(notes: PendingNotes, text: string): PendingNote[] {
  const rivals = words(text).flatMap((word) => (categoryOf(word) ? rivalsOf(word) : []));
  const found = [...notes.related(text), ...(rivals.length > 0 ? notes.related(rivals.join(' ')) : [])];
  return [...new Map(found.map((note) => [note.name, note])).values()].filter(({ kind }) => !HISTORY_KINDS.has(kind));
}

function effectsOf(remark: Remark, notes: PendingNote[]): [PendingNote, ChangeEffect][] {
  if (notes.length === 0) return [];
  const changeTo = changeMadeBy(remark);
  return notes.flatMap((note): [PendingNote, ChangeEffect][] => {
    const command = commandOfNote(note);
    const effect = command === undefined ? changeTo(originalOf(note.body))?.effect : changeToCommand(remark, command);
    return effect ? [[note, effect]] : [];
  });
}

function changeNote(notes: PendingNotes, note: PendingNote, effect: ChangeEffect, said: string, turn?: number): void {
  if (effect === 'ends') {
    notes.retire(note.name);
    return;
  }
  const { name, kind, applies, files } = note;
  const body = withLaterWords(note.body, said);
  const turns = turn === undefined ? [] : [turn];
  if (body !== note.body)
    notes.write({ name, kind, applies, files, body, description: descriptionOf(body), turns, conflicts: true });
}

function freeName(notes: PendingNotes, body: string): string {
  const name = nameFor(body);
  let free = name;
  for (let number = 2; notes.named(free); number++) free = `${name}-${number}`;
  return free;
}
