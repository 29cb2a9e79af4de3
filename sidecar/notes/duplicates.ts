import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { Note } from '../protocol/notes';
import { claimsOf, says, type Claims } from './likeness';

/** A note that says much more is another note, which happens to hold this one's words. */
const LEAST_SIZE_SHARE = 0.6;
const MOST_COMPARED = 200;
const NOTES_PER_TURN = 500;

/**
 * Pairs each note that another makes needless with that other, which says all of it and is kept. The notes come in the
 * order of their right to stay.
 */
export async function duplicatesAmong(notes: readonly Note[]): Promise<Map<Note, Note>> {
  const holders = new Map<string, { note: Note; claims: Claims }[]>();
  const duplicates = new Map<Note, Note>();
  for (const [at, note] of notes.entries()) {
    if (at % NOTES_PER_TURN === 0) await yieldTurn();
    const claims = claimsOf(note.body);
    const [fewest = []] = [...claims.keys()].map((term) => holders.get(term) ?? []).sort((a, b) => a.length - b.length);
    const kept = fewest
      .slice(0, MOST_COMPARED)
      .find((other) => claims.size >= other.claims.size * LEAST_SIZE_SHARE && says(other.claims, claims, 1));
    if (kept) {
      duplicates.set(note, kept.note);
      continue;
    }
    const holder = { note, claims };
    for (const term of claims.keys()) if (holders.get(term)?.push(holder) === undefined) holders.set(term, [holder]);
  }
  return duplicates;
}
