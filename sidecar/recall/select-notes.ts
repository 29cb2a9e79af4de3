import { handleOf } from '../notes/note-text';
import type { ConsideredNote } from '../protocol/evidence';
import { describeStale, isUnchecked } from '../wording/note-warnings';
import type { Hit } from '../protocol/recall';
import { MAX_EPISODES } from '../ranking/episode-gate';
import { amendmentFinder } from './amendments';
import { BlockBuilder, type BlockBudget } from './block-builder';

export interface RecallCandidate {
  note: Hit;
  /**
   * `relevant` passed the gate. `weak` was ranked and did not pass, so it is included only to amend another note.
   * `handoff` is the latest work. `spare` is given only if the briefing has room left.
   */
  origin: 'standing' | 'relevant' | 'weak' | 'handoff' | 'spare';
  because: string;
}

export interface NoteSelection {
  block: string;
  /** In the block's order. */
  selected: RecallCandidate[];
  passedOver: RecallCandidate[];
}

/** Returns the reason why the model already knows a note, or undefined if it does not. */
export type AlreadyKnown = (note: Hit, origin: RecallCandidate['origin']) => string | undefined;

/** The reason why a note must be left out however relevant it is, if there is one. */
function exclusionReason(note: Hit, projectNames: Set<string>): string | undefined {
  if (note.scope === 'user' && projectNames.has(handleOf(note.name))) return "the project's note of this name holds";
  if (note.kind !== 'result') return undefined;
  if (note.stale) return `it is a result, and ${describeStale(note.stale)}`;
  return note.project && !isUnchecked(note) ? "it is a result, and its files are another project's" : undefined;
}

/**
 * Decides which candidates go into the block, and records a reason for each. Candidates come standing notes first, then
 * best first, and may repeat. A note is included only after every later note that amends it.
 */
export function selectNotes(
  candidates: readonly RecallCandidate[],
  budget: BlockBudget,
  known: AlreadyKnown = () => undefined,
): NoteSelection {
  const builder = new BlockBuilder<Hit>(budget);
  const verdicts = new Map<string, RecallCandidate & { selected: boolean }>();
  const own = candidates.filter(({ note, origin }) => origin !== 'weak' && note.scope === 'project' && !note.project);
  const projectNames = new Set(own.map(({ note }) => handleOf(note.name)));
  const allowed = candidates.filter(({ note }) => note.kind !== 'episode' && !exclusionReason(note, projectNames));
  const amendmentsOf = amendmentFinder(
    allowed.map(({ note }) => note),
    new Set(allowed.flatMap(({ note, origin }) => (origin === 'relevant' ? note : []))),
  );
  const offered = new Map<string, boolean>();

  /** Tries a candidate once. Returns whether the model will know the note, from this block or from before. */
  function offer(candidate: RecallCandidate): boolean {
    const key = `${candidate.origin} ${candidate.note.id}`;
    const knows = offered.get(key) ?? decide(candidate);
    offered.set(key, knows);
    return knows;
  }

  function decide(candidate: RecallCandidate): boolean {
    const { note, origin } = candidate;
    if (verdicts.get(note.id)?.selected) {
      if (origin === 'relevant') builder.expand(note.id);
      return true;
    }
    const recordVerdict = (selected: boolean, because: string) => {
      verdicts.set(note.id, { ...candidate, selected, because });
      return selected;
    };
    const barred = exclusionReason(note, projectNames);
    if (barred) return recordVerdict(false, barred);
    const already = known(note, origin);
    const because = `it is a later note on the subject of ${note.name}`;
    const missing = amendmentsOf(note).find((later) => !offer({ note: later, origin, because }));
    if (already) return !recordVerdict(false, already);
    const episodes = [...verdicts.values()].filter((one) => one.selected && one.note.kind === 'episode');
    if (note.kind === 'episode' && episodes.length >= MAX_EPISODES)
      return recordVerdict(false, 'other episodes fit better');
    if (origin === 'spare') return !missing && builder.addSpare(note) && recordVerdict(true, candidate.because);
    if (missing) return recordVerdict(false, `${missing.name}, a later note on its subject, did not fit in the budget`);
    // Report a note's own reason for passing the gate, even if it was first pulled in as an amendment.
    const original = candidates.find((one) => one.note.id === note.id && one.origin === origin) ?? candidate;
    if (origin === 'standing' ? builder.addStanding(note) : builder.add(note))
      return recordVerdict(true, original.because);
    return recordVerdict(false, `it did not fit in the ${origin === 'standing' ? "briefing's " : ''}budget`);
  }

  for (const candidate of candidates) if (candidate.origin !== 'weak') offer(candidate);
  for (const weak of candidates)
    if (weak.origin !== 'spare' && !verdicts.has(weak.note.id))
      verdicts.set(weak.note.id, { ...weak, selected: false });
  const { block, notes } = builder.render();
  return {
    block,
    selected: notes.flatMap((note) => {
      const verdict = verdicts.get(note.id);
      return verdict ? { ...verdict, note } : [];
    }),
    passedOver: [...verdicts.values()].filter(({ selected }) => !selected).sort((a, b) => b.note.score - a.note.score),
  };
}

/** A candidate in the short form that the log and clients get. */
export function toConsidered({ note: { id, name, scope, score }, because }: RecallCandidate): ConsideredNote {
  return { id, name, scope, score: Number(score.toPrecision(4)), because };
}
