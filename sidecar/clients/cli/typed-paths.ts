/** Commander parsers that do what a POSIX shell does to a path. cmd and Windows PowerShell leave that to the program. */
import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';

/** Windows allows neither in a file's name. */
const WILDCARD = /[*?]/;
const WILDCARD_PATTERNS: Record<string, string> = { '*': '.*', '?': '.' };

/** Expands a leading `~`. */
export function typedPath(path: string): string {
  return process.platform === 'win32' ? path.replace(/^~(?=$|[\\/])/, () => homedir()) : path;
}

/** Expands wildcards too. A pattern that matches nothing is kept, so that the error names it. */
export function typedPaths(pattern: string, earlier: string[] = []): string[] {
  const found = process.platform === 'win32' ? matches(typedPath(pattern)) : [];
  return [...earlier, ...(found.length > 0 ? found : [typedPath(pattern)])];
}

function matches(pattern: string): string[] {
  // The `?` in the prefix of a long path is no wildcard.
  if (!WILDCARD.test(pattern.replace(/^\\\\\?\\/, ''))) return [pattern];
  const source = basename(pattern).replace(/\W/g, (sign) => WILDCARD_PATTERNS[sign] ?? `\\${sign}`);
  const wanted = new RegExp(`^${source}$`, 'i');
  return matches(dirname(pattern)).flatMap((folder) =>
    namesIn(folder).flatMap((name) => (wanted.test(name) ? join(folder, name) : [])),
  );
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}
