import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { openStore } from '../../sidecar/store/open';
import { damageOf } from '../../sidecar/store/set-aside';
import { seededRandom } from '../support/random';
import { scratchFolder } from '../support/scratch';

const KILLS = Number(process.env.WAYMARK_KILLS ?? 25);

test(
  'nothing acknowledged is lost to kill -9 among writes, snapshots and erasures',
  async () => {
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
    copyFileSync('node_modules/sql.js/dist/sql-wasm.wasm', join(folder, 'sql-wasm.wasm'));
    const format = [
      'CREATE TABLE rows (number INTEGER PRIMARY KEY, text); CREATE TABLE totals (id PRIMARY KEY, total)',
    ];
    const file = join(folder, 'live', 'store.sqlite');
    const random = seededRandom();

    for (let kill = 0; kill < KILLS; kill++) {
      const child = spawn(process.execPath, [writer, file, JSON.stringify(format)], {
        env: {},
        stdio: ['ignore', 'pipe', 'inherit'],
      });
      let printed = '';
      child.stdout.on('data', (chunk) => (printed += chunk));
      await once(child.stdout, 'data');
      await sleep(random() * 60);
      child.kill('SIGKILL');
      await once(child, 'close');
      const acknowledged = Number(printed.trim().split('\n').at(-1));

      // Copies are opened, so that the next writer meets the files exactly as the kill left them.
      for (const withSnapshot of [true, false]) {
        const copy = join(folder, 'copy', 'store.sqlite');
        rmSync(join(folder, 'copy'), { recursive: true, force: true });
        cpSync(join(folder, 'live'), join(folder, 'copy'), { recursive: true });
        if (!withSnapshot) rmSync(copy);
        const store = await openStore(copy, format);
        const rows = store.count('SELECT count(*) FROM rows');
        expect(rows).toBeGreaterThanOrEqual(acknowledged);
        expect([store.count('SELECT max(number) FROM rows'), store.count('SELECT total FROM totals')]).toEqual([
          rows,
          rows,
        ]);
        expect(damageOf(copy).filter((damage) => damage.lossy)).toEqual([]);
        store.close();
      }
    }
  },
  KILLS * 10_000,
);
