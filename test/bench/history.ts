import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { wrapSocket, dial } from '../../sidecar/connect/connection';
import { claudeSession } from '../support/conversations';
import { sandboxIn } from '../support/sandbox';
import { inScratch, ms, percentile, timed } from './measure';

const TURNS = 8;
const ROUNDS = 21;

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

      const searching = (query, literal = query) => [
        () => call('history/search', { query }),
        () => spawnSync('grep', ['-rliF', literal, stored]),
      ];
      const indexing = await whileProbing(searching('job-0-3')[0], () => call('history/watch', { known: revision }));
      const work = {
        'the whole list': [() => call('history/watch')],
        'the list, unchanged': [() => call('history/watch', { known: revision })],
        'open one': [() => call('history/show', { conversation: conversations[0].key })],
        'search, a word in the oldest alone': searching('job-0-3'),
        'search, a word in all (the best 200)': searching('worker'),
        'search, a question': searching('Why did the worker for queue731 time out?', 'queue731'),
        'search, a phrase': searching('"queue731 timed out"', 'queue731 timed out'),
        "an agent's search, that question": [
          () => call('tools/searchConversations', { cwd: box.project, query: 'Why did queue731 time out?' }),
          searching('queue731')[1],
        ],
      };
      const rows = {};
      for (const [name, pair] of Object.entries(work)) {
        const [ours, grep] = await mediansInTurn(pair);
        rows[name] = { Waymark: ms(ours), ...(grep && { grep: ms(grep), 'of grep': (ours / grep).toFixed(2) }) };
      }
      console.log(`${conversations.length} conversations of ${TURNS} turns, median of ${ROUNDS}`);
      console.table(rows);
      const index = join(stored, '..', 'store.sqlite.d', 'conversation-index');
      console.log(`Indexing ${megabytesIn(stored)} of text into ${megabytesIn(index)} took ${ms(indexing.tookMs)}.`);
      console.log(`The longest that another request waited meanwhile was ${ms(indexing.longestWaitMs)}.`);
    } finally {
      connection?.close();
      await box.stop();
    }
  });
}

/** The works take turns, so that a change in the machine's load falls on all of them. */
async function mediansInTurn(works) {
  const samples = works.map(() => []);
  for (let round = 0; round < ROUNDS; round++)
    for (const [at, work] of works.entries()) samples[at].push(await timed(work));
  return samples.map((some) => percentile(some, 0.5));
}

async function whileProbing(work, probe) {
  const result = { tookMs: 0, longestWaitMs: 0 };
  const working = timed(work).then((took) => (result.tookMs = took));
  while (result.tookMs === 0) result.longestWaitMs = Math.max(result.longestWaitMs, await timed(probe));
  await working;
  return result;
}

function megabytesIn(folder) {
  const bytes = readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
  return `${(bytes / 1e6).toFixed(1)} MB`;
}
