import type { Core } from '../../core/core';
import { allPlaces, type Place } from '../../projects/places';
import { identifyProject, USER_SCOPE_IDENTITY, type ProjectIdentity } from './project-identity';
import type { SyncStates } from '../sync-states';
import type { Space } from '../remote/space';
import { hasAlias, findStream, withPredecessors, type StreamRow } from '../remote/stream';

/** The id of user scope's store. */
export const USER_STORE_ID = 'user';

/** Matches this machine's stores to their streams on the server. */
export class StreamMatcher {
  constructor(
    private readonly core: Core,
    private readonly states: SyncStates,
  ) {}

  identityOf(id: string): ProjectIdentity {
    const { machine, settings } = this.core;
    if (id === USER_STORE_ID) return USER_SCOPE_IDENTITY;
    return identifyProject(
      allPlaces(machine).filter(({ project }) => project === id),
      settings.get('sync.name', id),
    );
  }

  streamOf(space: Space, rows: StreamRow[], id: string): StreamRow | undefined {
    const isTaken = (row: StreamRow) => this.isTaken(space, row, id);
    return findStream(space, rows, this.identityOf(id), this.states.get(id)?.stream, isTaken);
  }

  /** The stream for a folder, which may have no project yet. */
  streamAt(space: Space, rows: StreamRow[], here: Place): StreamRow | undefined {
    if (here.project) return this.streamOf(space, rows, here.project);
    return findStream(space, rows, identifyProject([here], ''), null, (row) => this.isTaken(space, row));
  }

  /** The stream that a store last synced with. */
  lastUsedStream(rows: StreamRow[], id: string): StreamRow | undefined {
    const used = this.states.get(id)?.stream;
    return rows.find((row) => row.id === used);
  }

  /** A folder's stream and those it had under earlier names, except any that another local project has taken over. */
  allStreamsAt(space: Space, rows: StreamRow[], here: Place): StreamRow[] {
    const own = this.streamAt(space, rows, here);
    const latest = [own, this.lastUsedStream(rows, here.project)].filter((row) => row !== undefined);
    return withPredecessors(space, rows, latest).filter(
      (row) => row === own || !this.isTaken(space, row, here.project),
    );
  }

  /** Whether another local project uses a stream, or will match it by its preferred name. */
  private isTaken(space: Space, row: StreamRow, except?: string): boolean {
    return this.core.projects.list().some(({ id }) => {
      if (id === except) return false;
      const used = this.states.get(id)?.stream;
      return used ? used === row.id : hasAlias(space, row, this.identityOf(id).lookupNames[0] ?? '');
    });
  }
}
