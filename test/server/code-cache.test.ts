import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { logFile } from '../../sidecar/connect/home';
import { copyBuild } from '../support/files';
import { scratchFolder } from '../support/scratch';
import { waymark } from '../support/waymark';

/** A fresh install that has served once, with the files of compiled code that it left. */
async function usedOnce() {
  const folder = join(scratchFolder(), 'dist');
  copyBuild(folder);
  const box = waymark({ cli: join(folder, 'cli.js') });
  await box.data(['remember', 'tabs', 'Indent with zebra-striped tabs.']);
  await box.stop();
  const caches = () => fs.readdirSync(folder).flatMap((name) => (name.includes('.cache') ? join(folder, name) : []));
  return { box, folder, caches };
}

test('compiled code is kept for the next start, and holds nothing of the user', async () => {
  const { box, caches } = await usedOnce();
  expect(caches()).toHaveLength(1);
  const code = fs.readFileSync(caches()[0], 'latin1');
  expect(['zebra', box.home].filter((text) => code.includes(text))).toEqual([]);
  const fileAfterARun = async () => {
    await box.names();
    await box.stop();
    return fs.statSync(caches()[0]).ino;
  };
  expect(await fileAfterARun()).toBe(await fileAfterARun());
});

test('damaged compiled code is not run, and is replaced', async () => {
  const { box, caches } = await usedOnce();
  const [cache] = caches();
  const damaged = fs.readFileSync(cache).fill(0xff, 10_000, 200_000);
  fs.writeFileSync(cache, damaged);
  expect(await box.names()).toEqual(['tabs']);
  await box.stop();
  expect(fs.readFileSync(cache).equals(damaged)).toBe(false);
});

test('the cache is not used for a changed bundle of the same length', async () => {
  const { box, folder } = await usedOnce();
  const bundle = join(folder, 'server.js');
  fs.writeFileSync(bundle, fs.readFileSync(bundle, 'utf8').replaceAll('"started"', '"STARTED"'));
  await box.data(['status']);
  expect(fs.readFileSync(logFile(box.home), 'utf8')).toContain('STARTED');
});

test('a cache that cannot be written leaves no temporary file, and the sidecar still runs', async () => {
  const { box, caches } = await usedOnce();
  const [cache] = caches();
  fs.rmSync(cache);
  fs.mkdirSync(cache);
  expect(await box.names()).toEqual(['tabs']);
  await box.stop();
  expect(caches()).toEqual([cache]);
});
