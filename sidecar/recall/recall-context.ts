import type { Memory } from '../memory/memory';
import type { Worktree } from '../memory/worktree';
import { retiredOnBranches } from '../notes/note-storage';
import { canonical } from '../projects/places';
import { wasTurnedOff } from '../projects/switches';
import type { Source } from '../protocol/kinds';
import type { Hit } from '../protocol/recall';
import type { Target } from '../protocol/method-schema';
import { instructionFileMatcher } from './agent-instruction-files';
import type { Query } from '../ranking/query';
import type { NoteSources } from './find-candidates';
import type { RecallCandidate, AlreadyKnown } from './select-notes';
import { replacedWordingFinder } from './written-rules';
import type { Core } from '../core/core';
import { worktreeOf } from '../core/worktrees';

/** The open stores and the worktree that one request recalls from. */
export interface RecallContext extends NoteSources {
  /** The project's id or the store file's path, which names the log. Empty in a folder that has neither. */
  id: string;
  /** The project's own store, if it has one. */
  memory?: Memory;
  /** The project's store and the user's. Standing notes come only from these. */
  ownMemories: Memory[];
  /** Every store to search: those two, the team's, and any other projects' that were asked for. */
  stores: Memory[];
  worktree?: Worktree;
  resolveHit: (hit: Hit) => Promise<Hit>;
  /** Notes retired only on an unmerged branch. They still apply in this worktree, but no index has them. */
  unindexed: () => Promise<Hit[]>;
}

const hasNote = ({ store }: Memory, { id }: Hit) => store.count('SELECT count(*) FROM notes WHERE id = ?', [id]) > 0;

/** The id of a target's recall log. Empty in a folder with no project. */
export async function logIdOf({ targets, memories }: Core, target: Target): Promise<string> {
  return target.db === undefined ? (await targets.place(target)).project : memories.ofFile(canonical(target.db)).id;
}

/** Runs `work` with the stores open, and creates none. Another project that is gone or turned off is left out. */
export async function withRecallContext<T>(
  core: Core,
  { target, alsoProjects = [], patienceMs }: { target: Target; alsoProjects?: string[]; patienceMs?: number },
  work: (context: RecallContext) => Promise<T>,
): Promise<T> {
  const { targets, projects, switches, memories } = core;
  const place = await targets.place(target);
  const worktree = await worktreeOf(core, target);
  const others = (alsoProjects.length > 0 ? projects.list() : []).filter(
    ({ id }) =>
      alsoProjects.includes(id) && id !== place.project && !wasTurnedOff(switches.offReason({ ...place, project: id })),
  );
  const team = await targets.teamAddresses(target);
  const withOwn = (own: Memory[]) =>
    memories.useExisting([...team, ...others.map(({ id }) => memories.ofProject(id))], (otherMemories) => {
      const memory = own.find(({ scope }) => scope === 'project');
      async function asHere(hit: Hit): Promise<Hit> {
        if (hit.scope === 'user') return hit;
        if (hit.sharedBy !== undefined) return worktree?.label(hit) ?? hit;
        const otherProject =
          otherMemories.length > 0 && !(memory && hasNote(memory, hit))
            ? otherMemories.find((other) => hasNote(other, hit))
            : undefined;
        if (otherProject)
          return { ...hit, project: { id: otherProject.id, name: projects.info(otherProject.id).name } };
        return worktree && memory ? worktree.versionHere(memory.store, hit) : hit;
      }
      async function unindexed(): Promise<Hit[]> {
        const retired = memory && worktree?.branches ? retiredOnBranches(memory.store) : [];
        const here = await Promise.all(retired.map((note) => asHere({ ...note, scope: 'project', score: 0 })));
        return here.filter(({ state }) => state === 'active');
      }
      const markReplaced = replacedWordingFinder(
        own.map(({ store }) => store),
        worktree?.root,
      );
      const id = target.db === undefined ? place.project : (memory?.id ?? '');
      return work({
        id,
        memory,
        ownMemories: own,
        stores: [...own, ...otherMemories],
        worktree,
        resolveHit: (hit) => asHere(hit).then(markReplaced),
        unindexed,
      });
    });
  return targets.readAllScopes(target, withOwn, patienceMs);
}

/** The open files and the current package, whose notes ranking favours. */
export function locationHints(
  { worktree }: RecallContext,
  files: readonly string[] = [],
): Pick<Query, 'openFiles' | 'packageFolder'> {
  const openFiles = files.flatMap((file) => worktree?.pathOf(file) ?? []);
  return { openFiles, packageFolder: worktree?.packageFolder(openFiles) };
}

/** Drops notes that were forgotten during this recall, which would otherwise be logged after the log was purged. */
export function withoutForgotten(
  { stores: shelves }: RecallContext,
  candidates: readonly RecallCandidate[],
): RecallCandidate[] {
  return candidates.filter(({ note }) => shelves.some((shelf) => hasNote(shelf, note)));
}

/** Recognises notes that the agent already reads in a file such as CLAUDE.md or AGENTS.md. */
export function knownFromInstructions({ worktree }: RecallContext, reader: Source = 'plain'): AlreadyKnown {
  const saidIn = instructionFileMatcher(worktree?.foldersUp() ?? [], reader);
  return (note) => {
    const file = saidIn(note);
    return file && `${file} already says it`;
  };
}
