import type { PromptRecall } from '../../protocol/recall';
import { digestOfNote, type DeliveryRecords } from '../../recall/delivered-notes';
import type { LoggedTurn } from './turn-log';

/** The notes and instructions already delivered to the model, rebuilt from the turns still in its context. */
export function deliveredIn(turns: readonly LoggedTurn[], compacted: boolean): DeliveryRecords {
  const instructed = new Map(turns.flatMap(({ instructed: given = {} }) => Object.entries(given)));
  return {
    notes: {
      notes: Object.fromEntries(turns.flatMap(({ notes = [] }) => notes.map(({ id, digest }) => [id, digest]))),
      standing: turns.findLast(({ standing }) => standing)?.standing,
      compaction: compacted ? 'seen' : undefined,
      askedAt: turns.at(-1)?.at,
    },
    instructions: { notes: Object.fromEntries([...instructed].filter(([, digest]) => digest !== '')) },
  };
}

/** The fields of a turn that record what one recall delivered. */
export function deliveryFields(
  { block, notes, instructions }: PromptRecall,
  before: DeliveryRecords,
  after: DeliveryRecords,
): Partial<LoggedTurn> {
  const [old, now] = [before, after].map((accounts) => new Map(Object.entries(accounts.instructions.notes)));
  const changed = [...(old?.keys() ?? []), ...(now?.keys() ?? [])].filter((name) => old?.get(name) !== now?.get(name));
  return {
    ...(block && { block, notes: notes.map((note) => ({ id: note.id, digest: digestOfNote(note) })) }),
    ...(instructions && {
      instructions,
      instructed: Object.fromEntries(changed.map((name) => [name, now?.get(name) ?? ''])),
    }),
    ...(!before.notes.standing && { standing: after.notes.standing }),
  };
}
