import type { Conversation } from '../conversations/catalogue';
import type { Memory } from '../memory/memory';
import { byDate, currentVersion } from '../notes/version-order';
import type { NotesAtTurn } from '../protocol/history';
import type { Version } from '../protocol/notes';
import { storedTurns, throughTurn } from './turns';

const UNCHANGED_SHOWN = 30;

type VersionRow = Pick<Version, 'id' | 'author' | 'date' | 'state' | 'kind' | 'description'> &
  Record<'note' | 'name' | 'parent' | 'said', string>;

/** The project's notes as of the end of a turn, and what that turn changed. Episodes and forgotten notes are left out. */
export async function notesAtTurn(memory: Memory, conversation: Conversation, number: number): Promise<NotesAtTurn> {
  const turns = await storedTurns(memory, conversation);
  const messages = throughTurn(turns, number).at(-1) ?? [];
  const [began = '', ended = ''] = [messages[0]?.at, messages.at(-1)?.at];
  // Undated messages share one time, so a version from this conversation is ordered by its turn number.
  const turnOf = new Map(turns.flatMap((turn, index) => turn.map(({ key }) => [key, index + 1] as const)));
  const isLater = ({ said }: VersionRow) => (turnOf.get(said) ?? 0) > number;
  const isOfTurn = ({ said, date }: VersionRow) =>
    turnOf.has(said) ? turnOf.get(said) === number : !said && date >= began;

  const rows = memory.store.all<VersionRow>(
    `SELECT versions.id, note, name, coalesce(parent, '') AS parent, coalesce(said, '') AS said, author, date, state,
       kind, description
     FROM versions JOIN notes ON notes.id = note WHERE withdrawn_by IS NULL AND kind != 'episode' AND date <= ?`,
    [ended],
  );
  const versionsByNote = new Map<string, VersionRow[]>();
  for (const row of rows)
    if (!isLater(row)) versionsByNote.set(row.note, [...(versionsByNote.get(row.note) ?? []), row]);

  const notes = [...versionsByNote.values()].flatMap((versions) => {
    const current = currentVersion(versions);
    if (!current) return [];
    const before = currentVersion(versions.filter((version) => !isOfTurn(version)));
    const [isActive, wasActive] = [current.state === 'active', before?.state === 'active'];
    const change =
      current === before
        ? undefined
        : !isActive
          ? ('retired' as const)
          : wasActive
            ? ('updated' as const)
            : ('new' as const);
    return isActive || wasActive ? { ...current, change } : [];
  });
  notes.sort((a, b) => byDate(b, a));
  return {
    total: notes.filter(({ state }) => state === 'active').length,
    notes: [
      ...notes.filter(({ change }) => change),
      ...notes.filter(({ change }) => !change).slice(0, UNCHANGED_SHOWN),
    ].map(({ name, kind, description, change }) => ({ name, kind, description, change })),
  };
}
