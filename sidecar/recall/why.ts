import { findNote } from '../notes/notes';
import { WaymarkError } from '../protocol/errors';
import type { Considered, Explanation, RecallRecord } from '../protocol/evidence';
import type { CheckedParams } from '../protocol/methods';
import type { Note } from '../protocol/notes';
import { choose, considered } from './choosing';
import { gather } from './recall';
import { standingNotes } from './standing';
import type { RecallServices } from '.';
import { inScene, whereabouts, type Scene } from './recall-context';

const RANKS_SEARCHED = 200;

type Verdict = Pick<Explanation, 'recalled' | 'because' | 'fix' | 'score'>;

/** Explains why a note was or was not recalled. Nothing is logged or marked as delivered. */
export function why(
  core: RecallServices,
  { target, name, query, recall: id }: CheckedParams<'recall/why'>,
): Promise<Explanation> {
  if (query !== undefined && id !== undefined)
    throw new WaymarkError('bad-usage', 'Give a query or a logged recall, not both.');
  return inScene(core, { target }, async (scene) => {
    const note = scene.own.map(({ store }) => findNote(store, name)).find(Boolean);
    if (!note)
      throw new WaymarkError('not-found', `There is no note named "${name}".`, { action: 'list-notes', all: true });
    if (query !== undefined) return { name: note.name, query, ...(await tryAfresh(core, scene, note, query)) };

    const wanted = (record: RecallRecord) => id === undefined || record.id === id;
    const [record] = scene.id === '' ? [] : core.recallLogs.of(scene.id).read(1, wanted, id);
    if (!record) {
      const cause = id === undefined ? 'No recall has been logged here yet' : `The log holds no recall ${id}`;
      throw new WaymarkError('not-found', `${cause}. Give a query to try instead.`, { action: 'list-recalls' });
    }
    const { at, shadow } = record;
    return { name: note.name, query: record.query, recall: { id: record.id, at, shadow }, ...fromLog(record, note) };
  });
}

function among(
  { notes, passedOver }: { notes: Considered[]; passedOver: Considered[] },
  note: Note,
): Verdict | undefined {
  const found = [...notes, ...passedOver].find(({ id }) => id === note.id);
  return found && { recalled: notes.includes(found), because: found.because, score: found.score || undefined };
}

function outOfRecall({ state, reason }: Note): Verdict | undefined {
  return state === 'active' ? undefined : { recalled: false, because: `it is ${state}${reason ? `: ${reason}` : ''}` };
}

function fromLog(record: RecallRecord, note: Note): Verdict {
  const { failure } = record;
  if (failure) return { recalled: false, because: `that recall failed. ${failure.message}`, fix: failure.fix };
  const because =
    note.date > record.at ? 'it was written after that recall' : 'it was not among the best matches for the query';
  return among(record, note) ?? outOfRecall(note) ?? { recalled: false, because };
}

/** Decides as `inject` would for this query. */
async function tryAfresh(
  { ranker, settings }: RecallServices,
  scene: Scene,
  note: Note,
  text: string,
): Promise<Verdict> {
  const query = { text, ...whereabouts(scene) };
  const { candidates } = await gather(ranker, {
    ...scene,
    queries: [query],
    standing: standingNotes(scene.own, 'pinned'),
  });
  const { given, passedOver } = choose(candidates, settings.get('recall.budgetBytes', scene.id));
  const verdict =
    among({ notes: given.map(considered), passedOver: passedOver.map(considered) }, note) ?? outOfRecall(note);
  if (verdict) return verdict;
  const { hits } = await ranker.search(scene.shelves, query, RANKS_SEARCHED);
  const at = hits.findIndex(({ id }) => id === note.id);
  if (at !== -1) return { recalled: false, because: `${at} notes match the query better`, score: hits[at]?.score };
  const because =
    hits.length < RANKS_SEARCHED
      ? 'it shares no telling word with the query'
      : `over ${RANKS_SEARCHED} notes match the query better`;
  return { recalled: false, because };
}
