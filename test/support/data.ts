import { existsSync } from 'node:fs';
import { resolve } from 'node:path';

const root = resolve(process.env.WAYMARK_DATA ?? '../shared/data');

/** A path inside the public data sets, which are read in place and never copied into the project. */
export function dataPath(...parts) {
  if (!existsSync(root)) throw new Error(`No public data at ${root}. Set WAYMARK_DATA to the folder that holds it.`);
  return resolve(root, ...parts);
}
