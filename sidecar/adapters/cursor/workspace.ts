/** Finds the folder of a transcript. Cursor records it only in a folder's name, such as `home-ann-shop`. */
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import type { TranscriptOrigin } from '../../transcripts/format';
import { nonEmptyString } from '../../transcripts/json';
import { readMetadataJson } from '../../transcripts/metadata-files';

/** Bounds the search where links loop through folders whose names leave no word. */
const MAX_DEPTH = 32;

/** The runs of ASCII letters and digits, which are all that the name keeps of a path. */
function wordsOf(text: string): string[] {
  return (process.platform === 'linux' ? text : text.toLowerCase()).match(/[A-Za-z\d]+/g) ?? [];
}

/** Has no folder if the name fits several, such as `/src/a-b` and `/src/a/b`: a guess could file it in another project. */
export async function workspaceOrigin(transcript: string): Promise<TranscriptOrigin | undefined> {
  const parent = dirname(resolve(transcript));
  const transcripts = [parent, dirname(parent)].find((folder) => basename(folder) === 'agent-transcripts');
  if (!transcripts) return undefined;
  const project = dirname(transcripts);
  // Only Cursor's command line writes this file.
  const trusted = nonEmptyString((await readMetadataJson(join(project, '.workspace-trusted'))).workspacePath);
  const words = wordsOf(basename(project));
  const found = process.platform === 'win32' ? search(`${words[0] ?? ''}:\\`, words.slice(1)) : search('/', words);
  const folders = [...new Set([...found, ...(trusted ? [trusted] : [])].map(realPath))];
  const [cwd, ...rivals] = folders.filter((folder) => !folders.some((other) => isPartOfCheckout(folder, other)));
  return cwd && rivals.length === 0 ? { cwd } : {};
}

/** The folders at or under `folder` whose further path has exactly these words. */
function search(folder: string, words: readonly string[], depth = 0): string[] {
  const names = depth < MAX_DEPTH ? namesIn(folder) : undefined;
  if (!names) return [];
  const deeper = names.flatMap((name) => {
    const own = wordsOf(name);
    const fits = own.every((word, index) => word === words[index]);
    return fits ? search(join(folder, name), words.slice(own.length), depth + 1) : [];
  });
  return words.length === 0 ? [folder, ...deeper] : deeper;
}

/** Undefined for anything but a folder that can be listed. */
function namesIn(folder: string): string[] | undefined {
  try {
    return readdirSync(folder);
  } catch {
    return undefined;
  }
}

const realPath = (folder: string) => (existsSync(folder) ? realpathSync.native(folder) : folder);

function isPartOfCheckout(folder: string, root: string): boolean {
  return folder.startsWith(root + sep) && existsSync(join(root, '.git')) && !existsSync(join(folder, '.git'));
}
