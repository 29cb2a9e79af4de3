import type { Core } from '../../core/core';
import { allPlaces, type Place } from '../../projects/places';
import type { ServerLink } from '../link-file';
import type { Space } from '../remote/space';
import { findStream, hasAlias, withPredecessors, withSuccessors, type StreamRow } from '../remote/stream-names';
import type { Uploads } from '../uploads';
import { identifyProject, USER_SCOPE_IDENTITY, type ProjectIdentity } from './project-identity';

/** The id of user scope's store. */
export const USER_STORE_ID = 'user';

/** Matches this machine's stores to their streams on the server. */
export class StreamMatcher {
  constructor(
    private readonly core: Core,
    private readonly uploads: Uploads,
    private readonly link: ServerLink,
  ) {}

  identityOf(id: string): ProjectIdentity {
    const { machine, settings, projects } = this.core;
    if (id === USER_STORE_ID) return USER_SCOPE_IDENTITY;
    const places = allPlaces(machine).filter(({ project }) => project === id);
    return identifyProject(places, settings.get('sync.name', id), projects.info(id).name);
  }

  /** The identity of a folder, which may have no project yet. */
  identityAt(here: Place): ProjectIdentity {
    return here.project ? this.identityOf(here.project) : identifyProject([here], '');
  }

  /** The stream that has the store's name or remote, else the one that it last used, unless that is another's. */
  streamOf(space: Space, rows: StreamRow[], id: string): StreamRow | undefined {
    const used = this.lastUsedStream(rows, id);
    const matched = findStream(space, rows, this.identityOf(id), used);
    if (matched || !used) return matched;
    // Of the projects here that share a stream, those that match it keep it. If none does, the first by id does.
    const keeps = (other: string) => {
      if (this.lastUsedStream(rows, other) !== used) return false;
      const own = findStream(space, rows, this.identityOf(other), used);
      return own ? own === used : other < id;
    };
    return this.otherProjects(id).some(keeps) ? undefined : used;
  }

  streamAt(space: Space, rows: StreamRow[], here: Place): StreamRow | undefined {
    return here.project ? this.streamOf(space, rows, here.project) : findStream(space, rows, this.identityAt(here));
  }

  /** The stream that a store last synced with. */
  lastUsedStream(rows: StreamRow[], id: string): StreamRow | undefined {
    const [used] = this.uploads.streamsOf(id, this.link);
    return rows.find((row) => row.id === used);
  }

  /** A folder's stream and those it had under earlier names, except any that another local project has taken over. */
  allStreamsAt(space: Space, rows: StreamRow[], here: Place): StreamRow[] {
    const own = this.streamAt(space, rows, here);
    const known = [...(own ? [own] : []), ...this.usedStreams(rows, here.project)];
    return withPredecessors(space, rows, known).filter(
      (row) => row === own || !this.isTaken(space, rows, row, here.project),
    );
  }

  /**
   * The streams besides `own` that may hold a store's notes or conversations: those it has used, those with its remote,
   * and those that any machine moved to or from. One that another local project has taken over is that project's.
   */
  otherCopies(space: Space, rows: StreamRow[], id: string, own?: Pick<StreamRow, 'id'>): StreamRow[] {
    const { remoteNames } = this.identityOf(id);
    const known = [...this.usedStreams(rows, id), ...rows.filter((row) => hasAlias(space, row, remoteNames))];
    return withSuccessors(space, rows, withPredecessors(space, rows, known)).filter(
      (row) => row.id !== own?.id && !this.isTaken(space, rows, row, id),
    );
  }

  /** The streams that share a folder's first commit or path, except its own earlier ones and those in use here. */
  lookalikes(space: Space, rows: StreamRow[], here: Place): StreamRow[] {
    const { lookalikeNames } = this.identityAt(here);
    const earlier = this.usedStreams(rows, here.project);
    return rows.filter(
      (row) => hasAlias(space, row, lookalikeNames) && !earlier.includes(row) && !this.isTaken(space, rows, row),
    );
  }

  /** Whether a local project, other than `except`, syncs with a stream. */
  isTaken(space: Space, rows: StreamRow[], row: StreamRow, except?: string): boolean {
    return this.otherProjects(except).some((id) => this.streamOf(space, rows, id) === row);
  }

  private usedStreams(rows: StreamRow[], id: string): StreamRow[] {
    const used = this.uploads.streamsOf(id, this.link);
    return rows.filter((row) => used.includes(row.id));
  }

  private otherProjects(except?: string): string[] {
    return this.core.machine
      .all<{ id: string }>('SELECT id FROM projects WHERE id IS NOT ?', [except])
      .map(({ id }) => id);
  }
}
