import { join } from 'node:path';
import { inputName, readInputText } from '../core/client-input';
import type { Core } from '../core/core';
import { requireAbsolute } from '../core/targets';
import type { Memory } from '../memory/memory';
import { withScratchMemory } from '../memory/scratch-memory';
import type { ModelCaller } from '../models/callers';
import { countNotes } from '../notes/note-storage';
import { addBills, emptyBill, type Bill } from '../protocol/bill';
import { BUILD } from '../protocol/build';
import { failureOf, WaymarkError } from '../protocol/errors';
import type { CheckedParams } from '../protocol/methods';
import type { Verification } from '../protocol/verify';
import { plural } from '../wording/format';
import type { Ranker } from '../ranking/ranker';
import { cutMiddle } from '../text/shorten';
import type { Distiller } from '../walker/distiller';
import { walkNow } from '../walker/explicit-walks';
import { judgeTurn } from './judge';
import { applyLabels, parseLabels, type TurnLabel } from './labels';
import { replayConversation, type TurnWithReply } from './replay';
import { splitHistory, type HistorySplit } from './split-history';
import { summariseTurns } from './summary';

/** The name that model costs are billed to. */
const LABEL = 'verify';
const PROMPT_SHOWN_CHARS = 2000;

interface VerifyOptions {
  split: HistorySplit;
  ranker: Ranker;
  distiller: Distiller;
  budgetBytes: number;
  judge?: ModelCaller;
  labels?: TurnLabel[];
  signal: AbortSignal;
}

/** Measures recall on a folder of transcripts. Every input is checked before any model is called. */
export async function verify(
  { home, ranker, seats, models, settings }: Core,
  params: CheckedParams<'recall/verify'>,
  signal: AbortSignal,
): Promise<Verification> {
  const options = {
    ranker,
    signal,
    budgetBytes: params.budgetBytes ?? settings.get('recall.budgetBytes'),
    distiller: await seats.named(params.distiller),
    judge: params.judge === undefined ? undefined : await models.caller(params.judge),
    labels: params.labels && parseLabels(await readInputText(params.labels), inputName(params.labels)),
    split: await splitHistory(requireAbsolute(params.session), home, signal),
  };
  return withScratchMemory(join(home, 'verify'), (memory) => verifyIn(memory, options));
}

/** Fills an empty store from the older conversations, and measures recall on the newest. */
async function verifyIn(memory: Memory, options: VerifyOptions): Promise<Verification> {
  const {
    split: { older, newest, checksum, warnings },
    distiller,
    judge,
    labels,
    signal,
  } = options;
  let bill = emptyBill();
  for (const { transcript, path } of older) {
    // Drop `cwd` so that no file is hashed: today's files say nothing about how they were then.
    const { key } = memory.catalogue.save({ ...transcript, cwd: undefined }, path);
    const order = { memory, conversation: key, transcript, tools: [], distiller, label: LABEL, signal };
    bill = addBills(bill, await walkNow({ ...order, publish: () => undefined }));
  }

  const seen = new Set(older.flatMap(({ transcript }) => transcript.messages.map(({ key }) => key)));
  const dated = older.every(({ lastAt }) => lastAt !== '');
  const rows: TurnWithReply[] = [];
  for (const sample of newest)
    for (const row of await replayConversation({ ...options, memory, seen, dated }, sample)) rows.push(row);
  if (rows.length === 0) {
    throw new WaymarkError(
      'bad-input',
      'The newest conversations only repeat older ones, so there is nothing to replay. Give a folder with more.',
    );
  }

  const stray = labels ? applyLabels(rows, labels) : [];
  const judged = judge && (await judgeAll(judge, rows, signal));
  return {
    summary: {
      version: BUILD.version,
      checksum,
      distiller: distiller.name,
      conversations: { filed: older.length, replayed: newest.length },
      notes: countNotes(memory.store),
      ...summariseTurns(rows, judge !== undefined || labels !== undefined),
      bill: addBills(bill, judged?.bill ?? emptyBill()),
    },
    rows: rows.map(({ reply, ...row }) => ({ ...row, prompt: cutMiddle(row.prompt, PROMPT_SHOWN_CHARS) })),
    warnings: [...warnings, ...stray, ...(judged?.warnings ?? [])],
    failure: judged?.failure,
  };
}

/** Asks the judge for the verdicts that no label gave. It stops at the first failure, and keeps earlier verdicts. */
async function judgeAll(
  judge: ModelCaller,
  rows: TurnWithReply[],
  signal: AbortSignal,
): Promise<Pick<Verification, 'warnings' | 'failure'> & { bill: Bill }> {
  const unjudged = rows.filter(
    ({ block, relevant, incorrect }) => block !== '' && (relevant === undefined || incorrect === undefined),
  );
  let bill = emptyBill();
  let unparsed = 0;
  for (const row of unjudged) {
    const before = bill;
    const onBill = (soFar: Bill) => (bill = addBills(before, soFar));
    try {
      const verdicts = await judgeTurn(judge, { purpose: 'explicit', project: LABEL, signal, onBill }, row);
      if (!verdicts) unparsed++;
      row.relevant ??= verdicts?.relevant;
      row.incorrect ??= verdicts?.incorrect;
    } catch (error) {
      signal.throwIfAborted();
      return { bill, warnings: [], failure: failureOf(error) };
    }
  }
  const message = `The judge "${judge.name}" gave no readable verdict on ${plural(unparsed, 'turn')}. Try a stronger model.`;
  if (unparsed > 0 && unparsed === unjudged.length)
    return { bill, warnings: [], failure: { code: 'bad-model-output', message } };
  return { bill, warnings: unparsed > 0 ? [message] : [] };
}
