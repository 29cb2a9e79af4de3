import type { Core } from '../core/core';
import { allPlaces, type Place } from '../projects/places';
import { recognise, USER_SCOPE, type Recognised } from './identity';
import type { Marks } from './marks';
import type { Space } from './remote/space';
import { isNamed, streamFor, withForerunners, type StreamRow } from './remote/stream';

/** The id of user scope's store. */
export const USER = 'user';

/** Matches this machine's stores to their streams on the server. */
export class Placement {
  constructor(
    private readonly core: Core,
    private readonly marks: Marks,
  ) {}

  identityOf(id: string): Recognised {
    const { machine, settings } = this.core;
    if (id === USER) return USER_SCOPE;
    return recognise(
      allPlaces(machine).filter(({ project }) => project === id),
      settings.get('sync.name', id),
    );
  }

  rowOf(space: Space, rows: StreamRow[], id: string): StreamRow | undefined {
    const isTaken = (row: StreamRow) => this.isTaken(space, row, id);
    return streamFor(space, rows, this.identityOf(id), this.marks.of(id)?.stream, isTaken);
  }

  /** The stream for a folder, which may have no project yet. */
  rowAt(space: Space, rows: StreamRow[], here: Place): StreamRow | undefined {
    if (here.project) return this.rowOf(space, rows, here.project);
    return streamFor(space, rows, recognise([here], ''), null, (row) => this.isTaken(space, row));
  }

  /** The stream that a store last synced with. */
  rowUsedBy(rows: StreamRow[], id: string): StreamRow | undefined {
    const used = this.marks.of(id)?.stream;
    return rows.find((row) => row.id === used);
  }

  /** A folder's stream and those it had under earlier names, except any that another local project has taken over. */
  uploadsAt(space: Space, rows: StreamRow[], here: Place): StreamRow[] {
    const own = this.rowAt(space, rows, here);
    const latest = [own, this.rowUsedBy(rows, here.project)].filter((row) => row !== undefined);
    return withForerunners(space, rows, latest).filter((row) => row === own || !this.isTaken(space, row, here.project));
  }

  /** Whether another local project uses a stream, or will match it by its preferred name. */
  private isTaken(space: Space, row: StreamRow, except?: string): boolean {
    return this.core.projects.list().some(({ id }) => {
      if (id === except) return false;
      const used = this.marks.of(id)?.stream;
      return used ? used === row.id : isNamed(space, row, this.identityOf(id).seeks[0] ?? '');
    });
  }
}
