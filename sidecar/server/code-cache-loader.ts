import { createHash } from 'node:crypto';
import { accessSync, constants, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

/**
 * Runs the sidecar's bundle with V8's code cache from an earlier run. The cache is kept beside the bundle, so only
 * those who could change the program can change it. A missing, stale or damaged cache only makes the start slower.
 */

const DIGEST_BYTES = 20;
/** The cache is rewritten only when it has grown by this factor. */
const MIN_CACHE_GROWTH = 1.05;

const bundle = join(__dirname, 'server.js');
const cacheFile = join(__dirname, `server-${process.versions.v8}-${process.arch}.cache`);
const source = readFileSync(bundle);

/** V8 checks a cache only against the source's length, so this digest guards against stale or damaged code. */
const cacheDigest = (code: Buffer) => createHash('sha1').update(source).update(code).digest();

function readCache(): Buffer | undefined {
  try {
    const file = readFileSync(cacheFile);
    const code = file.subarray(DIGEST_BYTES);
    return cacheDigest(code).equals(file.subarray(0, DIGEST_BYTES)) ? code : undefined;
  } catch {
    return undefined;
  }
}

/** Saves the cache again if this run compiled functions that earlier runs did not. */
function updateCache(script: Script, cachedBytes: number): void {
  const tempFile = `${cacheFile}.${process.pid}`;
  try {
    accessSync(__dirname, constants.W_OK);
    const code = script.createCachedData();
    if (code.length < cachedBytes * MIN_CACHE_GROWTH) return;
    try {
      writeFileSync(tempFile, Buffer.concat([cacheDigest(code), code]), { mode: 0o644 });
      renameSync(tempFile, cacheFile);
    } finally {
      rmSync(tempFile, { force: true });
    }
  } catch {
    // The program's folder is read-only, full or gone.
  }
}

const cachedData = readCache();
const script = new Script(`(function (require, __dirname) {${source.toString()}\n})`, { filename: bundle, cachedData });
const cachedBytes = script.cachedDataRejected === false ? (cachedData?.length ?? 0) : 0;
process.once('exit', () => updateCache(script, cachedBytes));
(script.runInThisContext() as (load: NodeJS.Require, folder: string) => void)(require, __dirname);
