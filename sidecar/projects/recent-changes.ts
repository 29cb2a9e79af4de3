import type { Git } from './git-refs';

const MAX_COMMITS = 1000;

/** Options for `git log` that list the files which each commit changed or deleted. */
export const CHANGED_FILES = ['--name-only', '-z', '--no-renames', '--diff-filter=MD'];

/** What the latest commits changed, so that a run over many conversations need not start git for each. */
export interface RecentChanges {
  /** It holds every change after this time. */
  completeAfterMs: number;
  lastChangedAtMs: Map<string, number>;
}

export async function readRecentChanges(git: Git): Promise<RecentChanges> {
  // No path starts with a slash, so that marks a commit's time.
  const log = await git(['log', `-n${MAX_COMMITS}`, '--format=/%ct', ...CHANGED_FILES, '--']);
  const lastChangedAtMs = new Map<string, number>();
  let [commits, atMs] = [0, 0];
  for (const line of log?.split(/[\0\n]/).filter(Boolean) ?? []) {
    if (line.startsWith('/')) [commits, atMs] = [commits + 1, Number(line.slice(1)) * 1000];
    else lastChangedAtMs.set(line, Math.max(atMs, lastChangedAtMs.get(line) ?? 0));
  }
  return { completeAfterMs: log === undefined ? Infinity : commits < MAX_COMMITS ? -Infinity : atMs, lastChangedAtMs };
}
