import { isAbsolute } from 'node:path';
import type { Place } from '../../projects/places';
import type { StreamIdentity } from '../remote/stream';

export interface ProjectIdentity extends StreamIdentity {
  /** How the project is matched, in words for the user. */
  description: string;
}

export const USER_SCOPE_IDENTITY: ProjectIdentity = {
  aliases: ['user'],
  lookupNames: ['user'],
  description: 'user scope',
};

/** A remote that is a local folder means nothing on another machine. */
const isHosted = (remote: string | null): remote is string =>
  remote !== null && !isAbsolute(remote) && /^[^./\\][^/\\:]*\//.test(remote);

/**
 * How a project is matched across machines: by its `sync.name`, else its remote, else its first commit, else its path.
 * A clone with no remote matches one with a remote by their first commit. Repositories with different remotes stay
 * apart, since projects made from one template share that commit.
 */
export function identifyProject(places: readonly Place[], name: string): ProjectIdentity {
  if (name !== '') return { aliases: [`name ${name}`], lookupNames: [`name ${name}`], description: `the name ${name}` };
  const homes = places.filter(({ kind }) => kind === 'git' || kind === 'folder');
  const remotes = [...new Set(homes.map(({ remote }) => remote).filter(isHosted))];
  const roots = [...new Set(homes.flatMap((place) => place.roots.split(' ').filter(Boolean)))].sort();
  const named = (kind: string, values: string[]) => values.map((value) => `${kind} ${value}`);
  const [bare, hosted] = [named('root', roots), named('hosted root', roots)];

  if (remotes[0] !== undefined) {
    const own = named('remote', remotes);
    return {
      aliases: [...own, ...hosted],
      lookupNames: [...own, ...bare],
      rejects: ({ has }) => !own.some(has) && hosted.some(has),
      description: `its remote, ${remotes[0]}`,
    };
  }
  if (roots[0] !== undefined) {
    return {
      aliases: bare,
      lookupNames: [...bare, ...hosted],
      rejects: ({ has, isTaken }) => hosted.some(has) && isTaken(),
      description: `its first commit, ${roots[0].slice(0, 12)}`,
    };
  }
  const path = homes[0]?.folder || (places[0]?.project ?? '');
  return { aliases: [`path ${path}`], lookupNames: [`path ${path}`], description: `its path, ${path}` };
}
