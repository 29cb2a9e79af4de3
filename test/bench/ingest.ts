import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { wrapSocket, dial } from '../../sidecar/connect/connection';
import { claudeSession } from '../support/conversations';
import { dataPath } from '../support/data';
import { sandboxIn } from '../support/sandbox';
import { inScratch, ms, percentile, timed, verdict } from './measure';

const FILES = 2000;

/** Counting what is owed, and recalling during a run, over a history made of the public transcripts' real turns. */
export async function ingest() {
  await inScratch(async (folder) => {
    const box = sandboxIn(folder);
    try {
      const { conversations } = await box.data([
        'read',
        dataPath('transcripts/claude-code'),
        dataPath('decisions/conversations'),
      ]);
      const paths = Array.from({ length: FILES }, (_, number) => {
        const session = claudeSession(box, { date: new Date(Date.UTC(2025, 0, 1, number)).toISOString() });
        for (const { role, text } of conversations[number % conversations.length].messages)
          session[role === 'user' ? 'prompt' : 'reply'](text);
        return session.path;
      });
      console.log(`Turning on, which copies ${FILES} conversations: ${ms(await timed(() => box.data(['on'])))}`);
      await box.data(['seat', 'primary', 'builtin']);

      const connection = wrapSocket(await dial(box.home), box.home);
      await connection.request('sidecar/hello', { client: 'command' });
      const call = (method, params = {}) => connection.request(method, { target: { cwd: box.project }, ...params });
      await counting(call, paths);
      await recalling(
        call,
        conversations.map(({ messages }) => messages[0].text),
      );
      connection.close();
    } finally {
      await box.stop();
    }
  });
}

async function counting(call, paths) {
  const [counts, stats] = [[], []];
  for (let round = 0; round < 60; round++) {
    counts.push(await timed(async () => console.assert((await call('projects/history')).owed === FILES)));
    stats.push(await timed(() => paths.forEach((path) => statSync(path))));
  }
  const [count, stat] = [percentile(counts, 0.5), percentile(stats, 0.5)];
  const ratio = `${(count / stat).toFixed(2)} times. At most 3: ${verdict(count <= 3 * stat)}`;
  console.log(
    `Counting what is owed through the sidecar, median: ${ms(count)}; a stat of each file: ${ms(stat)}; ${ratio}.`,
  );
}

async function recalling(call, prompts) {
  const recall = (number) => timed(() => call('recall/inject', { queries: [prompts[number % prompts.length]] }));
  const [during, after] = [[], []];
  const runMs = await timed(async () => {
    await call('run/start');
    while ((await call('run/status')).run.active) {
      // A recall that came straight after another answer would always find the sidecar between two tasks.
      await sleep(Math.random() * 30);
      during.push(await recall(during.length));
    }
  });
  while (after.length < 200) after.push(await recall(after.length));
  const p95 = percentile(during, 0.95);
  console.log(`The run, on the built-in extractor: ${ms(runMs)}`);
  console.log(
    `Recall's p95 during it, over ${during.length} prompts: ${ms(p95)}; after it: ${ms(percentile(after, 0.95))}. Under 50 ms: ${verdict(p95 < 50)}.`,
  );
}
