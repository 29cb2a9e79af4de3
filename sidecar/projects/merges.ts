import type { Git } from './refs';

const FILES_COMPARED = 100;
const PLAIN_PATCH = ['-U0', '--no-color', '--no-renames', '--no-ext-diff', '--no-textconv'];

/**
 * How much of the work that leads to one commit is in another's history, from 0 to 1, or undefined when git cannot say.
 * A squash or a rebase leaves no trace in the graph, so it looks for the changed lines themselves.
 */
export async function shareOfWorkIn(git: Git, tip: string, base: string): Promise<number | undefined> {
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
  // Two rival edits remove the same line, so added lines tell most. Failing any, removed ones; failing those, files.
  const telling = ['+', '-', 'd']
    .map((sign) => ours.filter((line) => line.startsWith(sign)))
    .find(({ length }) => length > 0);
  return telling && telling.filter((line) => theirs.has(line)).length / telling.length;
}

/** Each file's header and each changed line that has a word in it, with the file that it is in. */
function changesIn(patch: string): string[] {
  let file = '';
  return patch.split('\n').flatMap((line) => {
    if (line.startsWith('diff --git ')) return (file = line);
    return /^(?:\+(?!\+\+ )|-(?!-- )).*?[\p{L}\p{N}]/u.test(line) ? `${line.trimEnd()}\0${file}` : [];
  });
}
