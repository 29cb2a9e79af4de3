import { emptyBill } from '../../protocol/bill';
import { WaymarkError } from '../../protocol/errors';
import type { Message } from '../../transcripts/transcript';
import type { Distiller, DistilRequest } from '../distiller';
import { commandsIn } from './commands';
import { applyHindsight, changeLast, fileCommand, fileRemark } from './file-notes';
import { changeToLast } from './later-words';
import { PendingNotes } from './pending-notes';
import { filesWrittenIn, remarksOf } from './read-turn';
import { giveWay } from '../../system/time-slices';

/** How long a walk may work before it lets a recall through. */
const SLICE_MS = 3;

/** The distiller that needs no model. It is free, gives the same notes for the same request, and never waits. */
export const builtinDistiller: Distiller = {
  name: 'builtin',
  capacityChars: 200_000,
  estimate: () => emptyBill(0),
  async distil(request, { signal, onBill }) {
    const notes = new PendingNotes(request.related);
    await inSlices(fileTurns(request, notes), signal);
    if (notes.hasDrafts) await inSlices(reconsider(notes, (await request.saidLater?.()) ?? []), signal);
    onBill?.(emptyBill(0));
    return { kind: 'notes', ...notes.changes() };
  },
};

/** Runs some work to its end, and gives way to other work wherever it yields. */
export async function inSlices(steps: Generator<void>, signal?: AbortSignal): Promise<void> {
  let pausedAt = -Infinity;
  while (!steps.next().done) {
    if (performance.now() - pausedAt < SLICE_MS) continue;
    await giveWay();
    if (signal?.aborted) throw new WaymarkError('cancelled', 'The walk was cancelled.');
    pausedAt = performance.now();
  }
}

/** Files the new turns in order. Each is judged by what came before it, so live walks end in the same notes as an ingest. */
export function* fileTurns(
  { background, turns }: Pick<DistilRequest, 'background' | 'turns'>,
  notes: PendingNotes,
): Generator<void> {
  const written = new Set(filesWrittenIn(background.flatMap(({ messages }) => messages)));
  let lastTurn = remarksOf(background.at(-1)?.messages ?? []);
  for (const { number, messages } of turns) {
    yield;
    const remarks = remarksOf(messages);
    let last = lastTurn.at(-1)?.statement;
    for (const remark of remarks) {
      const effect = last && changeToLast(remark);
      if (last && effect) changeLast(notes, last, effect, remark.text, number);
      fileRemark(notes, remark, number);
      // A word such as "Hmm." may come between a rule and its withdrawal.
      if (remark.text.includes(' ')) last = remark.statement;
      yield;
    }
    lastTurn = remarks;
    for (const file of filesWrittenIn(messages)) written.add(file);
    for (const command of commandsIn(messages, written)) fileCommand(notes, command, number);
  }
}

function* reconsider(notes: PendingNotes, saidLater: readonly Message[]): Generator<void> {
  for (const message of saidLater) {
    for (const remark of remarksOf([message])) applyHindsight(notes, remark);
    yield;
  }
}
