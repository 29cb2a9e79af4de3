import { cpSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';

/** Every file under a folder, by relative path, with one character for each byte. */
export function readTree(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((path) =>
    statSync(join(folder, path), { throwIfNoEntry: false })?.isFile(),
  );
  return Object.fromEntries(files.sort().map((path) => [path, readFileSync(join(folder, path), 'latin1')]));
}

/** The files under a folder that hold some ASCII text, in any letter case. */
export function filesHolding(folder, text) {
  return Object.entries(readTree(folder))
    .filter(([, content]) => content.toLowerCase().includes(text.toLowerCase()))
    .map(([path]) => path);
}

/** A fresh install of the built product, without the embedder's large binary. */
export function copyBuild(folder) {
  cpSync('dist', folder, { recursive: true, filter: (path) => !/ort-wasm|\.cache/.test(basename(path)) });
}
