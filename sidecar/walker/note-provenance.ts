import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { Memory } from '../memory/memory';
import { Worktree } from '../memory/worktree';
import { FILES_KEPT, pathWithin, UNSEEN } from '../notes/files';
import { findNote } from '../notes/notes';
import { mainFolder, worktreesOf } from '../projects/git';
import { canonical } from '../projects/places';
import type { Basis } from '../protocol/notes';
import { scrub } from '../text/scrub';
import type { Draft } from './distiller';
import { citedTurns } from './save-notes';
import { messagesOf, type Piece, type Stretch } from './turns';

/** Work is often committed some hours after it is talked about. A commit later than this is another change. */
const OWN_COMMIT_WITHIN_MS = 24 * 3_600_000;

/** What a note rests on. Its files are repository-relative. */
export type Grounds = Basis & { files?: string[] };

interface Recorded {
  cwd: string | null;
  branch: string | null;
  firstAt: string;
}

interface Site {
  worktree: Worktree;
  /** `recorded` by the transcript; `implied` by there being just one; or a `guess` among the project's worktrees. */
  certainty: 'recorded' | 'implied' | 'guess';
}

/** Works out what each of a distiller's drafts rests on, as of when it was said. Retirements go under `undefined`. */
export async function groundAnswer(
  { memory, conversation, folder }: { memory: Memory; conversation: string; folder?: string },
  piece: Piece,
  { notes, retire }: { notes: readonly Draft[]; retire: readonly string[] },
): Promise<Map<Draft | undefined, Grounds>> {
  const grounds = new Map<Draft | undefined, Grounds>();
  if (notes.length + retire.length === 0) return grounds;
  const [recorded] = memory.store.all<Recorded>(
    'SELECT cwd, branch, first_at AS firstAt FROM conversations WHERE key = ?',
    [conversation],
  );
  if (!recorded) return grounds;
  const site = siteOf(recorded, memory.folders?.() ?? [], folder);
  const dateOf = (turns: Stretch[]) => messagesOf(turns).at(-1)?.at ?? recorded.firstAt;

  if (retire.length > 0) grounds.set(undefined, await positionAt(dateOf(piece.turns), recorded, site));
  for (const draft of notes) {
    const date = dateOf(citedTurns(piece, draft));
    const position = await positionAt(date, recorded, site);
    const earlier = findNote(memory.store, draft.name);
    const files = draft.files?.length
      ? draft.files.map((file) => repositoryPath(scrub(file), site))
      : (earlier?.files ?? []);
    const kept = [...new Set(files)].slice(0, FILES_KEPT);
    const isResult = (draft.kind ?? earlier?.kind) === 'result';
    grounds.set(draft, {
      ...position,
      files: kept,
      hashes: site && (await hashesAt(date, position, kept, site, isResult)),
    });
  }
  return grounds;
}

/** The transcript's folder counts only if it is this project's, since a transcript may be given to any project. */
function siteOf({ cwd }: Recorded, projectFolders: string[], asked?: string): Site | undefined {
  if (cwd !== null && isAbsolute(cwd) && existsSync(cwd)) {
    const folder = canonical(cwd);
    const holder = projectFolders.find((own) => pathWithin(own, folder) !== undefined);
    const worktree = new Worktree(folder, holder);
    const linked = worktree.checkout && projectFolders.includes(mainFolder(worktree.checkout));
    if (holder !== undefined || linked || projectFolders.length === 0) return { worktree, certainty: 'recorded' };
  }
  const present = projectFolders.filter((own) => existsSync(own));
  const folder = asked ?? present[0];
  if (folder === undefined) return undefined;
  const worktree = new Worktree(canonical(folder), present[0]);
  const alone = present.length === 1 && (!worktree.checkout || worktreesOf(worktree.checkout.commonDir).length === 0);
  return { worktree, certainty: cwd === null && (asked !== undefined || alone) ? 'implied' : 'guess' };
}

/** A transcript records the branch that it began on. The reflog knows of a later switch, and knows the commit. */
async function positionAt(date: string, recorded: Recorded, site?: Site): Promise<Basis> {
  const began = recorded.branch && recorded.branch !== 'HEAD' ? scrub(recorded.branch) : undefined;
  const then = site && site.certainty !== 'guess' ? await site.worktree.branches?.at(date) : undefined;
  const switched = (then?.switchedAtMs ?? 0) > Date.parse(recorded.firstAt);
  return then && (began === undefined || began === then.branch || switched)
    ? { branch: then.branch, commit: then.commit }
    : { branch: began };
}

/** A distiller may give a path from the conversation's folder or from the top of the repository. */
function repositoryPath(file: string, site?: Site): string {
  if (!site) return file;
  const { worktree } = site;
  const spelt = file.replaceAll('\\', '/').replace(/:\d+(?:[:-]\d+)?$/, '');
  const readings = [worktree.pathOf(spelt), worktree.pathOf(spelt, worktree.root)];
  return readings.find((path) => path !== undefined && worktree.hashOf(path) !== undefined) ?? readings[0] ?? file;
}

/**
 * A file is hashed as it is now, unless git shows that it has changed since. One that is simply absent may be a word
 * that was taken for a path, and is passed over; but a result none of whose files can be found does not verify.
 */
async function hashesAt(
  date: string,
  position: Basis,
  files: string[],
  site: Site,
  isResult: boolean,
): Promise<Basis['hashes']> {
  const { worktree } = site;
  const inside = files.filter((file) => worktree.pathOf(file, worktree.root) === file);
  if (inside.length === 0) return undefined;
  const since = new Date(Date.parse(date) + OWN_COMMIT_WITHIN_MS);
  const changed = since.getTime() < Date.now() ? await worktree.branches?.changedSince(since, inside) : undefined;
  const readable = (await worktree.unmerged(position)) ? [] : inside;
  const found = readable.flatMap((file): [string, string][] => {
    const hash = changed?.has(file) ? UNSEEN : worktree.hashOf(file);
    return hash === undefined ? [] : [[file, hash]];
  });
  if (found.length > 0) return Object.fromEntries(found);
  return isResult && site.certainty === 'recorded'
    ? Object.fromEntries(inside.map((file) => [file, UNSEEN]))
    : undefined;
}
