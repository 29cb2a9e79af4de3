import { isAbsolute } from 'node:path';
import type { Place } from '../../projects/places';
import type { StreamIdentity } from '../remote/stream-names';

export interface ProjectIdentity extends StreamIdentity {
  /** The names of its remotes. A stream that has one holds this project, even when a `sync.name` chooses another. */
  remoteNames: string[];
  /** The names of streams that only resemble it, by first commit or path. They are suggested, and never joined. */
  lookalikeNames: string[];
  /** How the project is matched, in words for the user. */
  description: string;
}

export const USER_SCOPE_IDENTITY: ProjectIdentity = {
  lookupNames: ['user'],
  remoteNames: [],
  lookalikeNames: [],
  description: 'user scope',
};

/** A remote that is a local folder means nothing on another machine. */
const isHosted = (remote: string | null): remote is string =>
  remote !== null && !isAbsolute(remote) && /^[^./\\][^/\\:]*\//.test(remote);

const named = (kind: string, values: string[]) => values.map((value) => `${kind} ${value}`);

/**
 * How a project is matched across machines: by its `sync.name`, else its remote. With neither it matches nothing,
 * since projects made from one template share a first commit, and unrelated folders can share a path.
 */
export function identifyProject(places: readonly Place[], name: string, title?: string): ProjectIdentity {
  const homes = places.filter(({ kind }) => kind === 'git' || kind === 'folder');
  const remotes = [...new Set(homes.map(({ remote }) => remote).filter(isHosted))];
  const roots = [...new Set(homes.flatMap((place) => place.roots.split(' ').filter(Boolean)))].sort();
  const paths = homes.flatMap(({ folder }) => folder || []);
  const traits = roots.length > 0 ? named('root', roots) : named('path', paths);
  // Version 0.1.0 joins a stream that has a bare trait as a name, so these carry a prefix.
  const hints = named('like', traits);
  const remoteNames = named('remote', remotes);
  const common = { title, hints, remoteNames, lookalikeNames: [...hints, ...traits, ...named('hosted', traits)] };

  if (name !== '') return { ...common, lookupNames: [`name ${name}`], description: `the name ${name}` };
  const description = remotes[0] === undefined ? 'no remote or name' : `its remote, ${remotes[0]}`;
  return { ...common, lookupNames: remoteNames, description };
}
