import type { Git } from './git-refs';

const FILES_COMPARED = 100;
const PLAIN_PATCH = ['-U0', '--no-color', '--no-renames', '--no-ext-diff', '--no-textconv'];

/**
 * The share of `tip`'s changes that are in `base`'s history, from 0 to 1, or undefined if git cannot say. A squash or a
 * rebase leaves no trace in the commit graph, so it compares the changed lines.
 */
export async function mergedShare(git: Git, tip: string, base: string): Promise<number | undefined> {
  const fork = (await git(['merge-base', tip, base]))?.trim();
  if (fork === undefined) return undefined;
  if (fork === tip) return 1;
  if (fork === base) return 0;
  const changed = await git(['diff', '--name-only', '--no-renames', '-z', fork, tip, '--']);
  const files = changed?.split('\0').filter(Boolean).slice(0, FILES_COMPARED);
  if (!files?.length) return files && 0;
  const [work, since] = await Promise.all([
    git(['diff', ...PLAIN_PATCH, fork, tip, '--', ...files]),
    git(['log', '-p', '--format=', ...PLAIN_PATCH, `${fork}..${base}`, '--', ...files]),
  ]);
  if (work === undefined || since === undefined) return undefined;
  const [ours, theirs] = [changesIn(work), new Set(changesIn(since))];
  // Conflicting edits remove the same line, so compare added lines if there are any, else removed lines, else file
  // names.
  const evidence = ['+', '-', 'd']
    .map((sign) => ours.filter((line) => line.startsWith(sign)))
    .find(({ length }) => length > 0);
  return evidence && evidence.filter((line) => theirs.has(line)).length / evidence.length;
}

/** Each file's header and each changed line that has a word in it, with the file that it is in. */
function changesIn(patch: string): string[] {
  let file = '';
  return patch.split('\n').flatMap((line) => {
    if (line.startsWith('diff --git ')) return (file = line);
    return /^(?:\+(?!\+\+ )|-(?!-- )).*?[\p{L}\p{N}]/u.test(line) ? `${line.trimEnd()}\0${file}` : [];
  });
}
