import type { Place } from '../../projects/places';
import { WaymarkError, type Failure } from '../../protocol/errors';
import type { ServerProject } from '../../protocol/sync';
import { MemoryRecord } from '../records/record-schemas';
import type { Space } from '../remote/space';
import { Stream } from '../remote/stream';
import { hasAlias, titleOf, type StreamRow } from '../remote/stream-names';
import { USER_SCOPE_IDENTITY } from './project-identity';
import type { StreamMatcher } from './stream-matcher';

const SAMPLE_NOTES = 3;

export const LOOKALIKE_NOTICE: Failure = {
  code: 'not-found',
  message:
    'The server has a project with the same first commit or path as this one. ' +
    'That does not make them the same, so they stay apart until you join them.',
  fix: { action: 'list-server-projects' },
};

/** The streams that a folder could join: every project's, unless another project on this machine syncs with it. */
function joinable(matcher: StreamMatcher, space: Space, rows: StreamRow[], here: Place): StreamRow[] {
  const own = matcher.streamAt(space, rows, here);
  const isFree = (row: StreamRow) =>
    !hasAlias(space, row, USER_SCOPE_IDENTITY.lookupNames) && !matcher.isTaken(space, rows, row);
  return rows.filter((row) => row !== own && isFree(row));
}

/** Those that resemble the folder come first. */
export async function listServerProjects(
  matcher: StreamMatcher,
  space: Space,
  rows: StreamRow[],
  here: Place,
): Promise<ServerProject[]> {
  const lookalikes = matcher.lookalikes(space, rows, here);
  const projects: ServerProject[] = [];
  for (const row of joinable(matcher, space, rows, here)) {
    const { values } = await new Stream(space, row).read(0, MemoryRecord);
    const notes = values.flatMap((record) => (record.type === 'name' && record.note?.name) || []);
    const similar = lookalikes.includes(row);
    projects.push({ id: row.id, name: titleOf(space, row), similar, sampleNotes: notes.slice(0, SAMPLE_NOTES) });
  }
  return projects.sort((a, b) => Number(b.similar) - Number(a.similar));
}

/** Finds the stream to join, by its id or its title. */
export function requireServerProject(
  matcher: StreamMatcher,
  space: Space,
  rows: StreamRow[],
  here: Place,
  wanted: string,
): StreamRow {
  const isWanted = (row: StreamRow) => row.id === wanted || titleOf(space, row) === wanted;
  const own = matcher.streamAt(space, rows, here);
  const [found = own && isWanted(own) ? own : undefined, another] = joinable(matcher, space, rows, here).filter(
    isWanted,
  );
  if (found && !another) return found;
  const fix = { action: 'list-server-projects' } as const;
  if (another)
    throw new WaymarkError('bad-usage', `Several projects on the server are named "${wanted}". Give an id.`, fix);
  if (!rows.some(isWanted)) throw new WaymarkError('not-found', `The server has no project "${wanted}".`, fix);
  throw new WaymarkError('forbidden', `Another project on this machine syncs with "${wanted}".`, {
    action: 'link-project',
  });
}
