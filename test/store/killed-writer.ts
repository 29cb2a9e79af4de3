import { writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadSqlite } from '../../sidecar/store/database';
import { openStore } from '../../sidecar/store/open';

/** Writes until it is killed, and prints each row's number once that write has been acknowledged. */
const [file, formatJson, large] = process.argv.slice(2);
await loadSqlite();
writeSync(1, 'opening\n');
const store = await openStore(file, JSON.parse(formatJson));
for (let number = store.count('SELECT max(number) FROM rows') + 1; ; number++) {
  const write = () => {
    store.run('INSERT INTO rows (number, text) VALUES (?, ?)', [number, 'x'.repeat(300)]);
    store.run('INSERT OR REPLACE INTO totals VALUES (1, ?)', [number]);
  };
  if (number % 7 === 0) store[large ? 'beginErasing' : 'erase'](write);
  else store.transact(write);
  writeSync(1, `${number}\n`);
  if (large) {
    if (number % 3 === 0) void store.snapshotInBackground();
    await sleep(2);
  } else if (number % 3 === 0) store.snapshot();
}
