import { findNote } from '../notes/note-storage';
import { WaymarkError } from '../protocol/errors';
import type { ConsideredNote, Explanation, RecallRecord } from '../protocol/evidence';
import type { CheckedParams } from '../protocol/methods';
import type { Note } from '../protocol/notes';
import { budgetFor } from './block-builder';
import { selectNotes, toConsidered } from './select-notes';
import { findCandidates } from './find-candidates';
import { standingNotes } from './standing-notes';
import type { RecallServices } from '.';
import { withRecallContext, locationHints, type RecallContext } from './recall-context';

const RANKS_SEARCHED = 200;

type Verdict = Pick<Explanation, 'recalled' | 'because' | 'fix' | 'score'>;

/** Explains why a note was or was not recalled. Nothing is logged or marked as delivered. */
export function explainRecall(
  core: RecallServices,
  { target, name, query, recall: id }: CheckedParams<'recall/why'>,
): Promise<Explanation> {
  if (query !== undefined && id !== undefined)
    throw new WaymarkError('bad-usage', 'Give a query or a logged recall, not both.');
  return withRecallContext(core, { target }, async (context) => {
    const note = context.ownMemories.map(({ store }) => findNote(store, name)).find(Boolean);
    if (!note)
      throw new WaymarkError('not-found', `There is no note named "${name}".`, { action: 'list-notes', all: true });
    if (query !== undefined) return { name: note.name, query, ...(await fromNewQuery(core, context, note, query)) };

    const wanted = (record: RecallRecord) => id === undefined || record.id === id;
    const [record] = context.id === '' ? [] : core.recallLogs.of(context.id).read(1, wanted, id);
    if (!record) {
      const cause = id === undefined ? 'No recall has been logged here yet' : `The log holds no recall ${id}`;
      throw new WaymarkError('not-found', `${cause}. Give a query to try instead.`, { action: 'list-recalls' });
    }
    const { at, shadow } = record;
    return { name: note.name, query: record.query, recall: { id: record.id, at, shadow }, ...fromLog(record, note) };
  });
}

function verdictAmong(
  { notes, passedOver }: { notes: ConsideredNote[]; passedOver: ConsideredNote[] },
  note: Note,
): Verdict | undefined {
  const found = [...notes, ...passedOver].find(({ id }) => id === note.id);
  return found && { recalled: notes.includes(found), because: found.because, score: found.score || undefined };
}

function verdictIfInactive({ state, reason }: Note): Verdict | undefined {
  return state === 'active' ? undefined : { recalled: false, because: `it is ${state}${reason ? `: ${reason}` : ''}` };
}

function fromLog(record: RecallRecord, note: Note): Verdict {
  const { failure } = record;
  if (failure) return { recalled: false, because: `that recall failed. ${failure.message}`, fix: failure.fix };
  const because =
    note.date > record.at ? 'it was written after that recall' : 'it was not among the best matches for the query';
  return verdictAmong(record, note) ?? verdictIfInactive(note) ?? { recalled: false, because };
}

/** Decides as `inject` would for this query. */
async function fromNewQuery(
  { ranker, settings }: RecallServices,
  context: RecallContext,
  note: Note,
  text: string,
): Promise<Verdict> {
  const query = { text, ...locationHints(context) };
  const { candidates } = await findCandidates(ranker, {
    ...context,
    queries: [query],
    standing: standingNotes(context.ownMemories, 'pinned'),
  });
  const { selected, passedOver } = selectNotes(candidates, budgetFor(settings, context.id, {}));
  const verdict =
    verdictAmong({ notes: selected.map(toConsidered), passedOver: passedOver.map(toConsidered) }, note) ??
    verdictIfInactive(note);
  if (verdict) return verdict;
  const { hits } = await ranker.search(context.stores, query, RANKS_SEARCHED);
  const at = hits.findIndex(({ id }) => id === note.id);
  if (at !== -1) return { recalled: false, because: `${at} notes match the query better`, score: hits[at]?.score };
  const because =
    hits.length < RANKS_SEARCHED
      ? 'it shares no telling word with the query'
      : `over ${RANKS_SEARCHED} notes match the query better`;
  return { recalled: false, because };
}
