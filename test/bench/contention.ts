import { cpSync, mkdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { claudeSession, jsonLines } from '../support/conversations';
import { sandboxIn } from '../support/sandbox';
import { inScratch, percentile, timed } from './measure';
import { watchedSidecar } from './watched-sidecar';

const OTHER_NOTES = 1000;
const CONVERSATIONS = 100;
const PROMPT_EVERY_MS = 100;
/** Some work goes on after its command returns, such as a snapshot or saving an index. */
const AFTERMATH_MS = 1000;
/** Brief work is done this often in a row, so that it meets enough prompts to have a p95. */
const ROUNDS = 5;
const PARTS = ['billing', 'search', 'mail', 'export', 'audit', 'upload', 'report', 'login', 'cart', 'stock', 'tax'];

const service = (number) => `service${number.toString(36)}x`;
const question = (number) => `Which port does the ${service(number)} worker listen on?`;
const notesFile = (box, count) =>
  box.write(
    `notes-${count}.jsonl`,
    jsonLines(
      Array.from({ length: count }, (_, n) => ({
        name: `${service(n)}-port`,
        body: `The ${service(n)} worker listens on port ${7000 + n}, and hands ${PARTS[n % 11]} jobs to queue${n % 977}.`,
      })),
    ),
  );

function writeHistory(box) {
  return Array.from({ length: CONVERSATIONS }, (_, number) => {
    const session = claudeSession(box, { date: new Date(Date.UTC(2025, 0, 1, number)).toISOString() });
    session.turn(`We decided to use broker${number} for the ${PARTS[number % 11]}${number} jobs.`);
    for (const job of [1, 2, 3, 4])
      session
        .prompt(`Why did job ${number}-${job} fail?`)
        .tool('Bash', { command: `npm test -- job${job}` })
        .reply(`The worker timed out on job ${job}. ${'Here is some detail about it. '.repeat(20)}`);
    return session.id;
  });
}

/** Fills a small project, `other`, and turns memory on in the sandbox's own. */
async function setUp(box, cli = undefined) {
  const other = join(box.root, 'other');
  mkdirSync(other);
  await box.data(['seat', 'primary', 'builtin'], { cli });
  for (const cwd of [other, box.project]) await box.data(['on'], { cwd, cli });
  await box.data(['import', notesFile(box, OTHER_NOTES)], { cwd: other, cli });
  return other;
}

/** Sends prompts on a fixed beat, answered or not, so that a stall counts once for each prompt that it holds up. */
async function promptsDuring(sidecar, folders, work) {
  const connection = await sidecar.connect();
  const asked = folders.map(() => []);
  let count = 0;
  const ask = (cwd, number) =>
    connection.request('recall/prompt', {
      target: { cwd },
      conversation: { source: 'plain', id: `talk-${Math.floor(number / 20)}` },
      event: 'prompt',
      prompt: question(number % OTHER_NOTES),
      deadlineMs: 30_000,
    });
  const began = Date.now();
  const beat = setInterval(() => {
    const at = count++ % folders.length;
    asked[at].push(timed(() => ask(folders[at], count)));
  }, PROMPT_EVERY_MS);
  const tookMs = await timed(work)
    .then((time) => sleep(AFTERMATH_MS, time))
    .finally(() => clearInterval(beat));
  const [other, same] = await Promise.all(asked.map((all) => Promise.all(all)));
  connection.close();
  const figures = (all) => (all ? [0.95, 1].map((share) => Math.round(percentile(all, share))).join(', ') : '');
  return {
    'took s': Number((tookMs / 1000).toFixed(1)),
    'other project: p95, worst ms': figures(other),
    'same project: p95, worst ms': figures(same),
    'longest stall, CPU ms': Math.round(sidecar.longestStallSince(began)),
  };
}

async function everydayWork(box, notes, report) {
  let sidecar = await watchedSidecar(box);
  try {
    const other = await setUp(box);
    const during = async (name, work, folders = [other, box.project]) =>
      report(name, await promptsDuring(sidecar, folders, work));
    const run = async (...args) => {
      const { code, stdout, stderr } = await box.run(args);
      if (code !== 0) throw new Error(`waymark ${args[0]}: ${stderr}`);
      return stdout;
    };
    const [file, archive] = [notesFile(box, notes), join(box.root, 'archive.jsonl')];
    await promptsDuring(sidecar, [other], () => sleep(1000));
    await during('import, with snapshots', () => run('import', file));
    await during('idle', () => sleep(3000));
    const repeatedly = (work) => async () => {
      for (let round = 0; round < ROUNDS; round++) await work(round);
    };
    await during(
      'forget',
      repeatedly((round) => run('forget', `${service(notes - 1 - round)}-port`)),
    );
    const conversations = writeHistory(box);
    await during('ingest', () => run('ingest'));
    await during(
      'delete a conversation',
      repeatedly((round) => run('history', 'delete', conversations[round], '--forget-notes')),
    );
    await during('list', () => run('list'));
    await during('gc', () => run('gc'));
    await during('export', () => run('export'));
    await during('export --all', async () => box.write(archive, await run('export', '--all')));
    await during('merge, as sync does', () => run('import', archive));

    const { project } = await box.data(['status']);
    for (const name of ['open', 'open and build the index']) {
      await sidecar.stop();
      if (name !== 'open') rmSync(join(box.home, 'projects', project.id, 'store.sqlite.d', 'index'));
      sidecar = await watchedSidecar(box);
      await promptsDuring(sidecar, [other], () => sleep(500));
      await during(name, () => run('search', question(1)), [other]);
    }
  } finally {
    await sidecar.stop();
  }
}

/** Fills a home with an earlier build, and leaves its sidecar running. Then this build's hook gets the prompts. */
async function update(box, notes, cli, report) {
  const other = await setUp(box, cli);
  await box.data(['import', notesFile(box, notes)], { cli });
  writeHistory(box);
  await box.data(['ingest'], { cli });
  await box.run(['stop'], { cli });
  const copy = join(box.root, 'before');
  cpSync(box.home, copy, { recursive: true });
  for (const cwd of [other, box.project]) await box.data(['search', question(1)], { cwd, cli });

  const began = performance.now();
  for (let prompts = 1; prompts < 100; prompts++) {
    const event = { hook_event_name: 'UserPromptSubmit', session_id: 'new', cwd: box.project, prompt: question(5) };
    const { stdout } = await box.run(['hook', 'claude-code'], { input: JSON.stringify(event) });
    if (!stdout.includes('port 7005')) continue;
    console.log(`After the update, prompt ${prompts} had its note, at ${Math.round(performance.now() - began)} ms.`);
    break;
  }
  await box.stop();

  rmSync(box.home, { recursive: true });
  cpSync(copy, box.home, { recursive: true });
  const sidecar = await watchedSidecar(box);
  try {
    await box.data(['search', question(1)], { cwd: other });
    await promptsDuring(sidecar, [other], () => sleep(500));
    report('upgrade', await promptsDuring(sidecar, [other], () => box.data(['search', question(1)])));
  } finally {
    await sidecar.stop();
  }
}

/**
 * Recall's latency while the sidecar does other work in a large project. With `--from CLI`, the built `cli.js` of an
 * earlier release, it measures the update from that release instead.
 */
export async function contention(args) {
  const options = { notes: { type: 'string', default: '60000' }, from: { type: 'string' } };
  const { notes, from } = parseArgs({ args, options }).values;
  const rows = {};
  const report = (name, row) => {
    console.error(`${name}: ${Object.values(row).join(' | ')}`);
    rows[name] = row;
  };
  await inScratch(async (folder) => {
    const box = sandboxIn(folder);
    try {
      await (from ? update(box, Number(notes), resolve(from), report) : everydayWork(box, Number(notes), report));
    } finally {
      await box.stop();
    }
  });
  console.log(`${notes} notes in the busy project, ${OTHER_NOTES} in the other. The aim is a p95 under 50 ms.`);
  console.table(rows);
}
