/** Chooses and renders the notes that a model is shown, so that it updates a note and does not write its twin. */

import { tokenCeiling } from '../../models/token-estimates';
import { spansOf } from '../../transcripts/voice';
import type { DistilRequest, KnownNote, Turn } from '../distiller';
import { textOf } from '../turns';
import { dateAttribute, quote } from './escape-tags';

const RELATED_NOTES = 12;
const RELATED_QUERIES = 8;
/** More names than fit in a prompt. */
const MAX_NOTES = 200;
/** The most of the room that the list of names may take. */
const NAMES_SHARE = 0.5;

/** A note that is not `related` to the turns is only ever named, so its text stays on the machine. */
export type ShownNote = KnownNote & { related: boolean };

/** The notes closest to the new turns, best first, and then the others, latest first. */
export function findKnownNotes({ turns, background, related, recent }: DistilRequest): ShownNote[] {
  const size = Math.ceil(turns.length / RELATED_QUERIES);
  const queries: string[] = [];
  // Each group of turns is searched separately, so that one long subject cannot crowd out the others' notes.
  for (let at = 0; at < turns.length; at += size) {
    const group = turns.slice(at, at + size);
    queries.push(...new Set([personsWords(group), textOf(group)].map((text) => text.trim()).filter(Boolean)));
  }
  const rankings = queries.map((query) => related(query, RELATED_NOTES));
  // A turn such as "make it five instead" names its subject only in the turn before.
  if (background.length > 0) rankings.push(related(textOf(background.slice(-1)), 2));

  const byRank = rankings.flatMap((notes) => [...notes.entries()]).sort(([a], [b]) => a - b);
  const shown = new Map(byRank.map(([, note]) => [note.name, { ...note, related: true }]));
  for (const note of recent?.(MAX_NOTES) ?? [])
    if (!shown.has(note.name)) shown.set(note.name, { ...note, related: false });
  return [...shown.values()].slice(0, MAX_NOTES);
}

/** A short correction would be drowned by the assistant's long reply, so it gets a search of its own. */
function personsWords(turns: Turn[]): string {
  const spans = turns.flatMap(({ messages }) => messages.flatMap(spansOf));
  return spans.flatMap(({ voice, text }) => (voice === 'own' ? text : [])).join('\n');
}

/**
 * Shows the first notes whole, since an update rewrites every field, and names the rest. A note that would take over
 * half of the room is shown without its body, and so is never mistaken for a shorter one.
 */
export function renderKnownNotes(known: ShownNote[], budgetTokens: number): { notes: string[]; names: string[] } {
  const nameTokens = (note: KnownNote) => tokenCeiling(` ${listedName(note)}`);
  let namesRoom = budgetTokens * NAMES_SHARE;
  const listed = known.filter((note) => (namesRoom -= nameTokens(note)) >= 0);
  let left = budgetTokens - listed.reduce((sum, note) => sum + nameTokens(note), 0);

  const notes: string[] = [];
  const names: string[] = [];
  for (const note of listed) {
    const whole = renderNote(note, true);
    const text = tokenCeiling(whole) <= budgetTokens / 2 ? whole : renderNote(note, false);
    const cost = tokenCeiling(text) + 1 - nameTokens(note);
    if (!note.related || cost > left) {
      names.push(listedName(note));
    } else {
      notes.push(text);
      left -= cost;
    }
  }
  return { notes, names };
}

function listedName({ name }: KnownNote): string {
  return quote(/\s/.test(name) ? JSON.stringify(name) : name);
}

function renderNote(note: KnownNote, withBody: boolean): string {
  const { name, kind, applies, files, description, body, author } = note;
  const attributes = {
    name,
    kind,
    when: applies?.when,
    for: applies?.to.join(', '),
    files: files?.join(', '),
    description: withBody && body.startsWith(description) ? undefined : description,
    carved: author === 'walker' ? undefined : 'true',
  };
  const shown = Object.entries(attributes).map(([key, value]) => (value ? ` ${key}=${JSON.stringify(value)}` : ''));
  const content = withBody ? quote(body) : '[too long to show]';
  return `<note${quote(shown.join(''))}${dateAttribute(note.date)}>${content}</note>`;
}
