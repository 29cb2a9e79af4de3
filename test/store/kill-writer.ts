import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import { expect } from 'vitest';
import { openStore } from '../../sidecar/store/open';
import { damageReports } from '../../sidecar/store/set-aside';
import { scratchFolder } from '../support/scratch';

/**
 * A store that one process after another writes to until it is killed. A step pushed on `format` is a migration. A
 * large one takes its snapshots in the background.
 */
export async function killedWriter({ large = false } = {}) {
  const folder = scratchFolder();
  const writer = join(folder, 'writer.mjs');
  const banner = `import { createRequire } from 'node:module'; const require = createRequire(import.meta.url), __dirname = ${JSON.stringify(folder)};`;
  await build({
    entryPoints: ['test/store/killed-writer.ts'],
    outfile: writer,
    bundle: true,
    platform: 'node',
    format: 'esm',
    banner: { js: banner },
  });
  const worker = { entryPoints: ['sidecar/store/worker.ts'], outfile: join(folder, 'store-worker.js') };
  await build({ ...worker, bundle: true, platform: 'node' });
  copyFileSync('node_modules/sql.js/dist/sql-wasm.wasm', join(folder, 'sql-wasm.wasm'));
  const format = ['CREATE TABLE rows (number INTEGER PRIMARY KEY, text); CREATE TABLE totals (id PRIMARY KEY, total)'];
  if (large) format.push('INSERT INTO totals VALUES (0, zeroblob(1100000))');
  const file = join(folder, 'live', 'store.sqlite');
  let acknowledged = 0;

  async function killAndCheck(from: 'while opening' | 'after a write', afterMs, check = undefined) {
    const child = spawn(process.execPath, [writer, file, JSON.stringify(format), large ? 'large' : ''], {
      env: {},
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    let printed = '';
    child.stdout.on('data', (chunk) => (printed += chunk));
    while (!(from === 'while opening' ? /opening/ : /\d/).test(printed)) await once(child.stdout, 'data');
    await sleep(afterMs);
    child.kill('SIGKILL');
    await once(child, 'close');
    acknowledged = Number(/(\d+)\n$/.exec(printed)?.[1] ?? acknowledged);

    // Copies are opened, so that the next writer meets the files exactly as the kill left them.
    for (const withSnapshot of [true, false]) {
      const copy = join(folder, 'copy', 'store.sqlite');
      rmSync(join(folder, 'copy'), { recursive: true, force: true });
      cpSync(join(folder, 'live'), join(folder, 'copy'), { recursive: true });
      if (!withSnapshot) rmSync(copy);
      const store = await openStore(copy, format);
      const rows = store.count('SELECT count(*) FROM rows');
      expect(rows).toBeGreaterThanOrEqual(acknowledged);
      expect(store.count('SELECT max(number) FROM rows')).toBe(rows);
      expect(store.count('SELECT total FROM totals WHERE id = 1')).toBe(rows);
      expect(damageReports(copy).filter((damage) => damage.lossy)).toEqual([]);
      check?.(store);
      store.close();
    }
  }
  return { format, killAndCheck };
}
