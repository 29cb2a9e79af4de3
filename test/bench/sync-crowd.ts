import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { createMemory } from '../../sidecar/memory/memory';
import { remember } from '../../sidecar/notes/save-carve';
import { listNotes, requireNote, versionsOf } from '../../sidecar/notes/note-storage';
import { MEMORY_FORMAT } from '../../sidecar/store/memory-format';
import { openStore } from '../../sidecar/store/open';
import { resumeStream } from '../../sidecar/sync/stream-position';
import { exchangeRecords } from '../../sidecar/sync/personal/exchange-records';
import { USER_SCOPE_IDENTITY } from '../../sidecar/sync/personal/project-identity';
import { openOrCreateSpace, withSpace } from '../../sidecar/sync/remote/space';
import { Stream } from '../../sidecar/sync/remote/stream';
import { listStreams, registerStream } from '../../sidecar/sync/remote/stream-names';
import { ms, percentile, timed, verdict } from './measure';

const WRITES_EACH = 3;

/**
 * Many clients, each with a store and a connection of its own, write to one stream at once. Each writes notes of its
 * own, and all of them edit one more. They share this process, so a sync's time includes waiting for the others' work.
 */
export async function crowd(cluster, folder, size) {
  const { signal } = new AbortController();
  setMaxListeners(size, signal);
  const rows = {};
  let whole = true;
  for (const clients of [1, size]) {
    const db = await cluster.database();
    const { access } = await openOrCreateSpace(
      { url: db.url(), schema: 'waymark', passphrase: 'one for the crowd' },
      signal,
    );
    const sync = (memory) =>
      withSpace(access, signal, async (space) => {
        const stream = new Stream(
          space,
          await registerStream(space, (await listStreams(space))[0], USER_SCOPE_IDENTITY),
        );
        await exchangeRecords(memory, stream, await resumeStream(memory.store, 'link', stream), {
          mayUpload: () => true,
        });
      });
    const memories = [];
    for (let at = 0; at < clients; at++)
      memories.push(
        createMemory('user', 'user', await openStore(join(folder, `crowd-${clients}-${at}.sqlite`), MEMORY_FORMAT)),
      );

    const syncs = [];
    const write = async (memory, at) => {
      remember(memory.store, { name: 'contested', body: `Client ${at} says so.` });
      for (let number = 0; number < WRITES_EACH; number++) {
        remember(memory.store, { name: `note-${at}-${number}`, body: `Client ${at} wrote note ${number}.` });
        syncs.push(await timed(() => sync(memory)));
      }
    };
    const time = await timed(() => Promise.all(memories.map(write)).then(() => Promise.all(memories.map(sync))));

    const states = new Set(memories.map(({ store }) => JSON.stringify(listNotes(store))));
    const { store } = memories[0];
    whole &&= states.size === 1 && listNotes(store).length === clients * WRITES_EACH + 1;
    whole &&= versionsOf(store, requireNote(store, 'contested').id).length === clients;
    rows[`${clients} at once`] = {
      writes: clients * (WRITES_EACH + 1),
      'until all have all': ms(time),
      'sync, median': ms(percentile(syncs, 0.5)),
      'sync, p95': ms(percentile(syncs, 0.95)),
    };
    for (const memory of memories) memory.store.close();
  }
  console.table(rows);
  console.log(`${size} clients end with the same notes, and no write is lost: ${verdict(whole)}.`);
}
