import type { PromptRecall } from '../../protocol/recall';
import { digestOfNote, type Accounts } from '../../recall/delivered-notes';
import type { Turn } from './turn-log';

/** What a context holds, worked out from the turns that are still in it. */
export function accountsOf(turns: readonly Turn[], compacted: boolean): Accounts {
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

/** What one recall added to a context, as its turn keeps it. */
export function addedBy(
  { block, notes, instructions }: PromptRecall,
  before: Accounts,
  after: Accounts,
): Partial<Turn> {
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
