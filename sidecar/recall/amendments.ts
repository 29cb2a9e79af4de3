import { posix } from 'node:path';
import { overlaps, sameSubject, subjectOfNote, type NoteSubject, type OverlapThreshold } from '../notes/same-subject';
import type { Note } from '../protocol/notes';
import type { Hit } from '../protocol/recall';
import { termSpecificity } from '../ranking/common-words';
import { searchTerms } from '../ranking/search-terms';
import { compareText } from '../text/compare';

/** Lower than `sameSubject` asks, since passing the gate already ties a note to the prompt's subject. */
const RELEVANT_OVERLAP: OverlapThreshold = { minTerms: 2, minShare: 0.35 };

interface NoteTerms {
  subject: NoteSubject;
  /** Its search terms, without the common words. */
  specific: Set<string>;
}

function analyse(note: Note): NoteTerms {
  const specific = [...searchTerms(`${note.name} ${note.body}`)].filter((term) => termSpecificity(term) === 1);
  return { subject: subjectOfNote(note), specific: new Set(specific) };
}

/** True when the notes rest on different files of the same name, as those about two packages of a monorepo do. */
export function concernDifferentPackages(a: Note, b: Note): boolean {
  if (a.files.some((file) => b.files.includes(file))) return false;
  return a.files.some((file) => b.files.some((other) => posix.basename(file) === posix.basename(other)));
}

/** Whether a text, such as a prompt, is on a note's subject. */
export function isSubjectOf(note: Note, text: string): boolean {
  return sameSubject(subjectOfNote(note), subjectOfNote({ name: text, body: text }));
}

/**
 * Returns a function that lists which of `notes` may amend a note: those said later on the same subject, latest first.
 * A distiller that notices an amendment updates the note itself, so this catches the ones that it filed separately.
 * `relevant` holds the notes that passed the gate.
 */
export function amendmentFinder<N extends Hit>(notes: readonly N[], relevant: ReadonlySet<N>): (note: N) => N[] {
  const cache = new Map<N, NoteTerms>();
  function termsOf(note: N): NoteTerms {
    const analysed = cache.get(note) ?? analyse(note);
    cache.set(note, analysed);
    return analysed;
  }
  const latestFirst = [...new Set(notes)].sort((a, b) => compareText(b.date, a.date));
  return (note) =>
    latestFirst.filter((other) => {
      if (note.contradictedBy?.includes(other.id)) return true;
      if (other.date <= note.date || other.unmerged || concernDifferentPackages(note, other)) return false;
      const [earlier, later] = [termsOf(note), termsOf(other)];
      if (relevant.has(other) && overlaps(earlier.specific, later.specific, RELEVANT_OVERLAP)) return true;
      return sameSubject(earlier.subject, later.subject);
    });
}
