import { posix } from 'node:path';
import { NOTE_KINDS } from '../protocol/kinds';
import type { Note } from '../protocol/notes';
import { compareText } from '../text/compare';
import { terms } from '../text/words';
import { tellingness } from '../ranking/common-words';
import { searchTerms } from '../ranking/search-terms';

/** The share of the shorter name's terms, or of the shorter body's, that two notes on one subject have in common. */
const NAME_SHARE = 0.6;
const BODY_SHARE = 0.5;
const RELEVANT_SHARE = 0.35;
const LEAST_IN_NAME = 2;
const LEAST_IN_BODY = 3;
/** Words that say what sort of note it is, and nothing of its subject. */
const OF_ANY_NOTE = new Set(terms(`${NOTE_KINDS.join(' ')} rule policy convention always never must use`));

interface Subject {
  name: Set<string>;
  body: Set<string>;
}

function overlap(a: Set<string>, b: Set<string>, least: number, share: number): boolean {
  let shared = 0;
  for (const term of a) if (b.has(term)) shared++;
  return shared >= Math.max(least, Math.min(a.size, b.size) * share);
}

function subjectIn({ name, body }: Note): Subject & { telling: Set<string> } {
  const own = (text: string) => new Set(terms(text).filter((term) => !OF_ANY_NOTE.has(term)));
  const telling = new Set([...searchTerms(`${name} ${body}`)].filter((term) => tellingness(term) === 1));
  return { name: own(name), body: own(body), telling };
}

const alike = (a: Subject, b: Subject) =>
  overlap(a.name, b.name, LEAST_IN_NAME, NAME_SHARE) || overlap(a.body, b.body, LEAST_IN_BODY, BODY_SHARE);

/** True when each rests on its own copy of a file, as the packages of a monorepo do. */
function areApart(a: Note, b: Note): boolean {
  if (a.files.some((file) => b.files.includes(file))) return false;
  return a.files.some((file) => b.files.some((other) => posix.basename(file) === posix.basename(other)));
}

/** Whether some text has most of the words of a note's name or body. */
export function isSubjectOf(note: Note, text: string): boolean {
  const said = new Set(terms(text));
  return alike(subjectIn(note), { name: said, body: said });
}

/**
 * Gives a way to find those of some notes that may amend another: said later, on the same subject. A distiller that
 * knows of an amendment updates the note, so this catches those that it filed apart. `relevant` notes passed the gate,
 * which already ties them to the subject, so less is asked of them.
 */
export function amendmentsAmong<N extends Note>(notes: readonly N[], relevant: ReadonlySet<N>): (note: N) => N[] {
  const subjects = new Map<N, ReturnType<typeof subjectIn>>();
  function subjectOf(note: N) {
    const subject = subjects.get(note) ?? subjectIn(note);
    subjects.set(note, subject);
    return subject;
  }
  const latestFirst = [...new Set(notes)].sort((a, b) => compareText(b.date, a.date));
  return (note) =>
    latestFirst.filter((other) => {
      if (other.date <= note.date || other.unmerged || areApart(note, other)) return false;
      const [subject, its] = [subjectOf(note), subjectOf(other)];
      const near = relevant.has(other) && overlap(subject.telling, its.telling, LEAST_IN_NAME, RELEVANT_SHARE);
      return near || alike(subject, its);
    });
}
