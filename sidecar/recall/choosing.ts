import { handleOf } from '../notes/wording';
import type { Considered } from '../protocol/evidence';
import { describeStale, isUnchecked } from '../wording/note-warnings';
import type { Hit } from '../protocol/recall';
import { amendmentsAmong } from './amendments';
import { BlockDraft } from './block';

/** The largest share of the budget that standing notes may take. */
const STANDING_SHARE = 0.5;

export interface Candidate {
  note: Hit;
  /** `relevant` passed the gate. `weak` was ranked and did not pass, so it is included only to amend another note. */
  claim: 'standing' | 'relevant' | 'weak';
  because: string;
}

export interface Choice {
  block: string;
  /** In the block's order. */
  given: Candidate[];
  passedOver: Candidate[];
}

/** Returns the reason why the model already knows a note, or undefined if it does not. */
export type Known = (note: Hit) => string | undefined;

/** The reason why a note must be left out however relevant it is, if there is one. */
function barredBecause(note: Hit, projectNames: Set<string>): string | undefined {
  if (note.scope === 'user' && projectNames.has(handleOf(note.name))) return "the project's note of this name holds";
  if (note.kind !== 'result') return undefined;
  if (note.stale) return `it is a result, and ${describeStale(note.stale)}`;
  return note.project && !isUnchecked(note) ? "it is a result, and its files are another project's" : undefined;
}

/**
 * Decides which candidates go into the block, and records a reason for each. Candidates come standing notes first, then
 * best first, and may repeat. A note is included only after every later note that amends it.
 */
export function choose(candidates: readonly Candidate[], budgetBytes: number, known: Known = () => undefined): Choice {
  const draft = new BlockDraft<Hit>(budgetBytes);
  const verdicts = new Map<string, Candidate & { given: boolean }>();
  const own = candidates.filter(({ note, claim }) => claim !== 'weak' && note.scope === 'project' && !note.project);
  const projectNames = new Set(own.map(({ note }) => handleOf(note.name)));
  const allowed = candidates.filter(({ note }) => !barredBecause(note, projectNames));
  const amendmentsOf = amendmentsAmong(
    allowed.map(({ note }) => note),
    new Set(allowed.flatMap(({ note, claim }) => (claim === 'relevant' ? note : []))),
  );
  const offered = new Map<string, boolean>();

  /** Tries a candidate once. Returns whether the model will know the note, from this block or from before. */
  function offer(candidate: Candidate): boolean {
    const key = `${candidate.claim} ${candidate.note.id}`;
    const knows = offered.get(key) ?? weigh(candidate);
    offered.set(key, knows);
    return knows;
  }

  function weigh(candidate: Candidate): boolean {
    const { note, claim } = candidate;
    if (verdicts.get(note.id)?.given) return true;
    const settle = (given: boolean, because: string) => {
      verdicts.set(note.id, { ...candidate, given, because });
      return given;
    };
    const barred = barredBecause(note, projectNames);
    if (barred) return settle(false, barred);
    const already = known(note);
    const because = `it is a later note on the subject of ${note.name}`;
    const missing = amendmentsOf(note).find((later) => !offer({ note: later, claim, because }));
    if (already) return !settle(false, already);
    if (missing) return settle(false, `${missing.name}, a later note on its subject, did not fit in the budget`);
    // Report a note's own reason for passing the gate, even if it was first pulled in as an amendment.
    const its = candidates.find((one) => one.note.id === note.id && one.claim === claim) ?? candidate;
    if (draft.add(note, claim === 'standing' ? STANDING_SHARE : 1)) return settle(true, its.because);
    return settle(false, `it did not fit in ${claim === 'standing' ? "the standing notes' share of " : ''}the budget`);
  }

  for (const candidate of candidates) if (candidate.claim !== 'weak') offer(candidate);
  for (const weak of candidates) if (!verdicts.has(weak.note.id)) verdicts.set(weak.note.id, { ...weak, given: false });
  const { block, notes } = draft.render();
  return {
    block,
    given: notes.flatMap(({ id }) => verdicts.get(id) ?? []),
    passedOver: [...verdicts.values()].filter(({ given }) => !given).sort((a, b) => b.note.score - a.note.score),
  };
}

/** A candidate in the short form that the log and clients get. */
export function considered({ note: { id, name, scope, score }, because }: Candidate): Considered {
  return { id, name, scope, score: Number(score.toPrecision(4)), because };
}
