import type { Memory } from '../../memory/memory';
import type { Worktree } from '../../memory/worktree';
import { wasTurnedOff } from '../../projects/switches';
import type { Hit } from '../../protocol/recall';
import type { Target } from '../../protocol/table';
import { instructionsIn } from '../../recall/instructions';
import type { Query } from '../../recall/ranker';
import type { Known } from '../../recall/choosing';
import type { Services } from '../services';
import { worktreeOf } from './worktrees';

/** The stores and the worktree that one request recalls from. */
export interface Scene {
  /** The project's id or the store file's path, which names the log. Empty in a folder that has neither. */
  id: string;
  /** The project's own store, if it has one. */
  memory?: Memory;
  /** That store and user scope, which the standing notes come from. */
  own: Memory[];
  /** Those, and any other projects'. */
  shelves: Memory[];
  worktree?: Worktree;
  asHere: (hit: Hit) => Promise<Hit>;
}

export async function logIdOf({ targets }: Services, target: Target): Promise<string> {
  if (target.db === undefined) return (await targets.place(target)).project;
  return targets.read(target, (memory) => memory?.id ?? '');
}

/** Opens what a recall needs, and creates nothing. Another project that is gone or turned off is left out. */
export async function inScene<T>(
  services: Services,
  { target, alsoProjects = [] }: { target: Target; alsoProjects?: string[] },
  work: (scene: Scene) => Promise<T>,
): Promise<T> {
  const { targets, projects, switches, memories } = services;
  const place = await targets.place(target);
  const worktree = await worktreeOf(services, target);
  const others = (alsoProjects.length > 0 ? projects.list() : []).filter(
    ({ id }) =>
      alsoProjects.includes(id) && id !== place.project && !wasTurnedOff(switches.offReason({ ...place, project: id })),
  );
  return targets.shelves(target, (own) =>
    memories.useExisting(
      others.map(({ id }) => memories.ofProject(id)),
      (borrowed) => {
        const memory = own.find(({ scope }) => scope === 'project');
        async function asHere(hit: Hit): Promise<Hit> {
          if (hit.scope === 'user') return hit;
          const holds = ({ store }: Memory) => store.count('SELECT count(*) FROM notes WHERE id = ?', [hit.id]) > 0;
          const lender = borrowed.length > 0 && !(memory && holds(memory)) ? borrowed.find(holds) : undefined;
          if (lender) return { ...hit, project: { id: lender.id, name: projects.info(lender.id).name } };
          return worktree ? worktree.label(hit) : hit;
        }
        const id = target.db === undefined ? place.project : (memory?.id ?? '');
        return work({ id, memory, own, shelves: [...own, ...borrowed], worktree, asHere });
      },
    ),
  );
}

/** What ranking may use of where the prompt was made. */
export function whereabouts(
  { worktree }: Scene,
  files: readonly string[] = [],
): Pick<Query, 'openFiles' | 'packageFolder'> {
  const openFiles = files.flatMap((file) => worktree?.pathOf(file) ?? []);
  return { openFiles, packageFolder: worktree?.packageFolder(openFiles) };
}

export function knownFromInstructions({ worktree }: Scene): Known {
  const saidIn = instructionsIn(worktree?.foldersUp() ?? []);
  return (note) => {
    const file = saidIn(note.body);
    return file && `${file} already says it`;
  };
}
