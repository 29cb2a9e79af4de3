import type { Note } from '../protocol/notes';
import { claimsOf, restates, type TermClaims } from './same-subject';
import { timeSlicer } from '../system/time-slices';

/** A note is no duplicate of a much longer one that happens to contain its words. */
const MIN_SIZE_RATIO = 0.6;
const MAX_CANDIDATES = 200;

/** Maps each duplicate to the note that restates all of it and is kept. Of two alike, the first in `notes` is kept. */
export async function duplicatesAmong(notes: readonly Note[]): Promise<Map<Note, Note>> {
  const keptByTerm = new Map<string, { note: Note; claims: TermClaims }[]>();
  const duplicates = new Map<Note, Note>();
  const pause = timeSlicer();
  for (const note of notes) {
    await pause();
    const claims = claimsOf(note.body);
    // A match has every term, so it is among the notes that have the rarest one.
    const [candidates = []] = [...claims.keys()]
      .map((term) => keptByTerm.get(term) ?? [])
      .sort((a, b) => a.length - b.length);
    const original = candidates
      .slice(0, MAX_CANDIDATES)
      .find((other) => claims.size >= other.claims.size * MIN_SIZE_RATIO && restates(other.claims, claims, 1));
    if (original) {
      duplicates.set(note, original.note);
      continue;
    }
    const kept = { note, claims };
    for (const term of claims.keys()) {
      const withTerm = keptByTerm.get(term);
      if (withTerm) withTerm.push(kept);
      else keptByTerm.set(term, [kept]);
    }
  }
  return duplicates;
}
