import type { Conversation } from '../conversations/catalogue';
import type { Memory } from '../memory/memory';
import { byDate, currentVersion } from '../notes/version-order';
import type { MemoryThen } from '../protocol/history';
import type { Version } from '../protocol/notes';
import { storedTurns, throughTurn } from './turns';

const UNCHANGED_SHOWN = 30;

type Row = Pick<Version, 'id' | 'author' | 'date' | 'state' | 'kind' | 'description'> &
  Record<'note' | 'name' | 'parent' | 'said', string>;

/** What the project's notes said at the end of a turn. Forgotten notes leave no trace in it. */
export async function memoryThen(memory: Memory, conversation: Conversation, number: number): Promise<MemoryThen> {
  const turns = await storedTurns(memory, conversation);
  const messages = throughTurn(turns, number).at(-1) ?? [];
  const [began = '', ended = ''] = [messages[0]?.at, messages.at(-1)?.at];
  // Undated messages share one time, so a version that came from this conversation goes by its turn.
  const turnOf = new Map(turns.flatMap((turn, index) => turn.map(({ key }) => [key, index + 1] as const)));
  const isLater = ({ said }: Row) => (turnOf.get(said) ?? 0) > number;
  const isOfTurn = ({ said, date }: Row) => (turnOf.has(said) ? turnOf.get(said) === number : !said && date >= began);

  const rows = memory.store.all<Row>(
    `SELECT versions.id, note, name, coalesce(parent, '') AS parent, coalesce(said, '') AS said, author, date, state,
       kind, description
     FROM versions JOIN notes ON notes.id = note WHERE withdrawn_by IS NULL AND date <= ?`,
    [ended],
  );
  const histories = new Map<string, Row[]>();
  for (const row of rows) if (!isLater(row)) histories.set(row.note, [...(histories.get(row.note) ?? []), row]);

  const stood = [...histories.values()].flatMap((versions) => {
    const now = currentVersion(versions);
    if (!now) return [];
    const before = currentVersion(versions.filter((version) => !isOfTurn(version)));
    const [is, was] = [now.state === 'active', before?.state === 'active'];
    const change =
      now === before ? undefined : !is ? ('retired' as const) : was ? ('updated' as const) : ('new' as const);
    return is || was ? { ...now, change } : [];
  });
  stood.sort((a, b) => byDate(b, a));
  return {
    total: stood.filter(({ state }) => state === 'active').length,
    notes: [
      ...stood.filter(({ change }) => change),
      ...stood.filter(({ change }) => !change).slice(0, UNCHANGED_SHOWN),
    ].map(({ name, kind, description, change }) => ({ name, kind, description, change })),
  };
}
