import { createHash } from 'node:crypto';
import { accessSync, constants, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

/**
 * Runs the sidecar's bundle with what V8 compiled of it in an earlier run. That is kept beside the bundle, where only
 * those who could change the program can write. Where it is missing, stale or damaged, the start is only slower.
 */

const DIGEST_BYTES = 20;
const LEAST_GROWTH = 1.05;

const bundle = join(__dirname, 'server.js');
const cacheFile = join(__dirname, `server-${process.versions.v8}-${process.arch}.cache`);
const source = readFileSync(bundle);

/** V8 checks only the source's length, and would run damaged code. */
const digestOf = (code: Buffer) => createHash('sha1').update(source).update(code).digest();

function readCache(): Buffer | undefined {
  try {
    const file = readFileSync(cacheFile);
    const code = file.subarray(DIGEST_BYTES);
    return digestOf(code).equals(file.subarray(0, DIGEST_BYTES)) ? code : undefined;
  } catch {
    return undefined;
  }
}

/** A run may have compiled parts that no earlier one used. */
function improveCache(script: Script, bytesKnown: number): void {
  const draft = `${cacheFile}.${process.pid}`;
  try {
    accessSync(__dirname, constants.W_OK);
    const code = script.createCachedData();
    if (code.length < bytesKnown * LEAST_GROWTH) return;
    try {
      writeFileSync(draft, Buffer.concat([digestOf(code), code]), { mode: 0o644 });
      renameSync(draft, cacheFile);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch {
    // The program's folder is read-only, full or gone.
  }
}

const cachedData = readCache();
const script = new Script(`(function (require, __dirname) {${source.toString()}\n})`, { filename: bundle, cachedData });
const bytesKnown = script.cachedDataRejected === false ? (cachedData?.length ?? 0) : 0;
process.once('exit', () => improveCache(script, bytesKnown));
(script.runInThisContext() as (load: NodeJS.Require, folder: string) => void)(require, __dirname);
