import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { wrapSocket, dial } from '../../sidecar/connect/connection';
import { claudeSession } from '../support/conversations';
import { sandboxIn } from '../support/sandbox';
import { inScratch, ms, percentile, timed } from './measure';

const TURNS = 8;
const ROUNDS = 7;

/**
 * What the History view asks of a window's sidecar, with `npm run bench -- history [CONVERSATIONS]`. A search is set
 * beside `grep -rliF` over the same stored text, with the files in the system's cache for both.
 */
export function history([size = '5000']) {
  return inScratch(async (folder) => {
    const box = sandboxIn(folder);
    let connection;
    try {
      for (let number = 0; number < Number(size); number++) {
        const session = claudeSession(box, { date: new Date(Date.UTC(2025, 0, 1, number)).toISOString() });
        for (let turn = 0; turn < TURNS; turn++) {
          const detail = `The worker for queue${(number * 7 + turn) % 997} timed out, and was retried. `.repeat(20);
          session.turn(`Why did job-${number}-${turn} fail?`, detail);
        }
      }
      await box.data(['on']);
      connection = wrapSocket(await dial(box.home), box.home);
      await connection.request('sidecar/hello', { client: 'window' });
      const call = (method, params = {}) => connection.request(method, { target: { cwd: box.project }, ...params });
      await call('projects/attach');
      const { revision, conversations } = await call('history/watch');
      const stored = join(box.home, 'projects', (await call('sidecar/status')).project.id, 'conversations');

      const searching = (query) => [
        () => call('history/search', { query }),
        () => spawnSync('grep', ['-rliF', query, stored]),
      ];
      const work = {
        'the whole list': [() => call('history/watch')],
        'the list, unchanged': [() => call('history/watch', { known: revision })],
        'open one': [() => call('history/show', { conversation: conversations[0].key })],
        'search, a word in the oldest alone': searching('job-0-3'),
        'search, a word in all (the latest 200)': searching('worker'),
      };
      const rows = {};
      for (const [name, [ours, grep]] of Object.entries(work))
        rows[name] = { Waymark: await median(ours), grep: grep ? await median(grep) : '' };
      console.log(`${conversations.length} conversations of ${TURNS} turns, median of ${ROUNDS}`);
      console.table(rows);
    } finally {
      connection?.close();
      await box.stop();
    }
  });
}

async function median(work) {
  const samples = [];
  for (let round = 0; round < ROUNDS; round++) samples.push(await timed(work));
  return ms(percentile(samples, 0.5));
}
