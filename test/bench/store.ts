import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { remember } from '../../sidecar/notes/save-carve';
import { loadSqlite } from '../../sidecar/store/database';
import { MEMORY_FORMAT } from '../../sidecar/store/memory-format';
import { openStore } from '../../sidecar/store/open';
import { writeDurably } from '../../sidecar/system/files';
import { inScratch, ms, percentile, timed, verdict } from './measure';

const SIZES = [1000, 100_000];
const COMMITS = 600;

const note = (number) => ({
  name: `note-${number}`,
  body: `Service ${number} retries ${number % 9} times, and then gives up and pages whoever is on call.`,
});

/** One durable note in a small store and a large one, beside the peer: saving sql.js's whole image. */
export async function store() {
  await inScratch(async (folder) => {
    const stores = [];
    for (const size of SIZES) {
      const open = await openStore(join(folder, `${size}.sqlite`), MEMORY_FORMAT);
      open.transact(() => Array.from({ length: size }, (_, number) => remember(open, note(number))));
      open.snapshot();
      stores.push({ size, open, commits: [] });
    }
    for (let commit = 0; commit < COMMITS; commit++) {
      for (const { size, open, commits } of stores)
        commits.push(await timed(() => remember(open, note(size + commit))));
    }

    const rows = {};
    for (const { size, open, commits } of stores) {
      const snapshotMs = await timed(() => open.snapshot());
      open.close();
      const peer = (await loadSqlite())(readFileSync(open.file));
      const saves = [];
      for (let save = 0; save < 7; save++)
        saves.push(await timed(() => writeDurably(join(folder, 'peer.sqlite'), peer.export())));
      peer.close();
      rows[`${size} notes`] = {
        'commit, median': ms(percentile(commits, 0.5)),
        'commit, p95': ms(percentile(commits, 0.95)),
        snapshot: ms(snapshotMs),
        'whole image, median': ms(percentile(saves, 0.5)),
      };
    }
    console.table(rows);
    const ratio = percentile(stores[1].commits, 0.5) / percentile(stores[0].commits, 0.5);
    console.log(
      `A commit at 100,000 notes costs ${ratio.toFixed(2)} times one at 1,000. At most 2: ${verdict(ratio <= 2)}.`,
    );
  });
}
