import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { LiveDatabase } from '../../sidecar/system/live-database';
import { readTranscript } from '../../sidecar/transcripts/read';
import { scratchFolder } from '../support/scratch';
import { waymark } from '../support/waymark';
import { keys, said, voiced } from '../transcripts/fixtures';
import { installed, realAgents } from './real-agents';

const say = (text, more = {}) => ({ to: 'message', body: { parts: [{ type: 'text', text }] }, ...more });
const call = (name, input) => ({ call: { name, input } });
const reply = (text) => ({ reply: text });
const compact = (auto) => ({ to: 'summarize', body: { providerID: 'mock', modelID: 'mock', auto } });

const QUESTION = {
  question: 'Which cache should the shop use?',
  header: 'Cache',
  options: ['Valkey', 'Memcached'].map((label) => ({ label, description: `Run ${label}` })),
};
const SETTINGS = {
  permission: { bash: { 'rm *': 'ask' } },
  command: { tidy: { template: 'Always sort every import. $ARGUMENTS' } },
};

/** Each act of the person's, with what the model answers. */
const SCENE = (launcher) => [
  [{ to: 'new' }],
  [
    say('We decided to use RabbitMQ for the invoice queue. <private>The boss is Odile.</private>'),
    call('bash', { command: 'seedctl load', description: 'Seed' }),
    call('write', { filePath: 'queue.ts', content: '' }),
    call('task', { description: 'Look', prompt: 'Always look twice.', subagent_type: 'general' }),
    reply('I looked.'),
    call('waymark_read_note', { name: 'mascot' }),
    reply('The queue is in place.'),
  ],
  [
    say('Which cache now?', {
      replies: [{ answers: [['Valkey']] }, { reply: 'reject', message: 'Never delete dist.' }],
    }),
    call('question', { questions: [QUESTION] }),
    call('bash', { command: 'rm -r dist', description: 'Clean' }),
    reply('I left it.'),
  ],
  [{ run: [launcher, 'read', '--json', '../data/opencode'] }],
  [{ to: 'command', body: { command: 'tidy', arguments: 'the queue module' } }, reply('Tidied.')],
  [compact(true), reply('A summary.'), reply('Nothing is left.')],
  [say('Thanks'), reply('Welcome.')],
  [compact(false), reply('Another summary.')],
  [say('What is the mascot?'), reply('A pangolin.')],
  [{ to: 'revert' }],
  [say('What is our mascot?'), reply('Still a pangolin.')],
  [{ to: 'fork' }],
  [{ run: ['mv', launcher, `${launcher}.gone`] }],
  [say('Are you there?'), call('bash', { command: 'true', description: 'Try' }), reply('Yes.')],
];

test('OpenCode is given memory at each point, and all that was said in it is read', async () => {
  const box = waymark({ homeName: "Zoë O'Neil" });
  Object.assign(box.env, { XDG_DATA_HOME: join(box.root, 'data'), XDG_CONFIG_HOME: join(box.root, 'config') });
  const agents = realAgents(box);
  await box.data(['on']);
  await box.data(['seat', 'primary', 'builtin']);
  await box.data(['config', 'set', 'recall.deadlineMs', '9000']);
  await box.data(['install', 'opencode']);
  const { call: request } = await box.window();
  const notes = {
    tabs: 'Indent with tabs of width three.',
    mascot: 'Our mascot is a pangolin named Ferdinand.',
    seed: 'Running `seedctl load` wipes the walrus table.',
    'dev-shell': 'On "seedctl: command not found", enter the quokka shell.',
  };
  for (const [name, body] of Object.entries(notes)) await request('notes/remember', { name, body });
  await box.data(['pin', 'tabs']);

  const scene = SCENE(join(box.home, 'launcher', 'waymark'));
  const acts = JSON.stringify(scene.map(([act]) => act));
  const { stdout, requests } = await agents.run('opencode', [], {
    command: process.execPath,
    args: [resolve('test/agents/opencode-client.mjs'), installed('opencode', 'node_modules', '.bin', 'opencode'), acts],
    steps: scene.flatMap(([, ...steps]) => steps),
    extraEnv: { OPENCODE_CONFIG_CONTENT: JSON.stringify(SETTINGS) },
  });
  const { sessions, printed } = JSON.parse(stdout);
  const sent = requests.map((body) => JSON.parse(body, (key, value) => (key === 'cache_control' ? undefined : value)));
  const copies = (index, words) => JSON.stringify(sent[index].messages).split(words).length - 1;
  const [first, afterCommand, , subagent, , afterTool, second, , , command, , continued, next, , resumed, redone] =
    sent.keys();
  expect(sent).toHaveLength(18);

  for (const index of [first, subagent, second, command, continued, next, resumed, redone])
    expect(copies(index, 'tabs of width three'), `request ${index}`).toBe(1);
  for (const words of ['walrus', 'quokka']) expect([copies(first, words), copies(afterCommand, words)]).toEqual([0, 1]);
  expect([first, afterTool, resumed, redone].map((index) => copies(index, 'Ferdinand'))).toEqual([0, 1, 1, 1]);
  // The provider's cache holds while each request begins with the one before it.
  for (const run of [sent.slice(first, command + 1).toSpliced(subagent, 1), [sent[continued], sent[next]]]) {
    const prefixes = run.map(({ system, tools, messages }) => JSON.stringify([tools, system, messages]).slice(0, -2));
    expect(prefixes.slice(1).map((one, index) => one.startsWith(prefixes[index]))).not.toContain(false);
  }

  expect(JSON.parse(printed[0]).data.conversations[0].messages.at(-1).text).toBe('I left it.');
  const database = join(box.root, 'data', 'opencode', 'opencode.db');
  const [original, fork] = await Promise.all(sessions.map((id) => readTranscript({ path: `${database}#${id}` })));
  expect(voiced(original)).toEqual([
    'own: We decided to use RabbitMQ for the invoice queue. [private]',
    'own: Which cache now?',
    'assistant: Which cache should the shop use?',
    'approved: Valkey: Run Valkey',
    'own: Never delete dist.',
    'own: /tidy the queue module',
    'own: Thanks',
    'own: What is our mascot?',
  ]);
  expect(said(original).filter((one) => one.name)).toMatchObject([
    { command: 'seedctl load', ok: false, error: expect.stringContaining('command not found') },
    { name: 'write', paths: ['queue.ts'], wrote: true, ok: true },
    { name: 'task' },
    { name: 'waymark_read_note', ok: true },
    { name: 'question' },
    { command: 'rm -r dist', declined: true },
  ]);
  expect(JSON.stringify(original)).not.toMatch(/summary|waymark-memory|look twice|Odile/);
  expect(original).toMatchObject({ warnings: [], transcript: { cwd: box.project, replying: false } });
  expect(keys(fork).slice(0, -3)).toEqual(keys(original));
  expect(said(fork).slice(-2)).toEqual([{ name: 'bash', command: 'true', ok: true }, 'assistant: Yes.']);

  const filed = async () => (await box.data(['list'])).notes.map(({ body }) => body).join('\n');
  await expect.poll(filed).toMatch(/RabbitMQ[^]*Never delete dist|Never delete dist[^]*RabbitMQ/);
  expect(await filed()).not.toMatch(/sort every import|look twice/);
  await box.data(['install', 'opencode']);
  expect((await box.run(['doctor'])).stdout).toMatch(/OpenCode: recall is automatic.*reached the model/);
});

/** Moves amounts between rows, with large values and frequent checkpoints. Every commit leaves their sum at zero. */
const WRITER = `
  const db = new (require('node:sqlite').DatabaseSync)(process.argv[1]);
  db.exec(\`PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA wal_autocheckpoint = 300;
    CREATE TABLE t (id INTEGER PRIMARY KEY, amount, commits, padding);
    WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 399) INSERT INTO t SELECT i, 0, 0, randomblob(3000) FROM n\`);
  const move = db.prepare('UPDATE t SET amount = amount + ?, commits = commits + 1, padding = randomblob(abs(random() % 9000)) WHERE id = ?');
  let count = 0;
  const timer = setInterval(() => {
    db.exec('BEGIN'); move.run(7, ++count % 400); move.run(-7, (count * 131) % 400); db.exec('COMMIT');
    if (count === 1) console.log();
  });
  process.stdin.on('data', () => { clearInterval(timer); console.log(count * 2); });`;

test('a database is read whole while it is written and checkpointed, and is never changed', async () => {
  const folder = scratchFolder();
  const path = join(folder, 'busy.db');
  const node = installed('node22', 'bin', 'node');
  const writer = spawn(node, ['-e', WRITER, path], { env: {} });
  onTestFinished(() => writer.kill());
  await once(writer.stdout, 'data');

  const live = await LiveDatabase.at(path);
  const totals = () => live.all('SELECT sum(amount) AS amount, sum(commits) AS commits, count(*) AS rows FROM t')[0];
  for (let seen = 0; seen < 3000; await yieldTurn()) {
    live.catchUp();
    const { amount, commits, rows } = totals();
    expect({ amount, rows, isOlder: commits < seen }).toEqual({ amount: 0, rows: 400, isOlder: false });
    seen = commits;
  }

  writer.stdin.write('\n');
  const commits = Number(await once(writer.stdout, 'data'));
  // A crash leaves the last commits in the log, which an ordinary reader would move into the main file.
  writer.kill('SIGKILL');
  await once(writer, 'close');
  rmSync(`${path}-shm`);
  const files = () => readdirSync(folder).map((name) => [name, readFileSync(join(folder, name)).toString('base64')]);
  const before = JSON.stringify(files());
  live.catchUp();
  expect(totals().commits).toBe(commits);
  expect(() => live.all('DELETE FROM t')).toThrow('readonly');
  expect(JSON.stringify(files()) === before).toBe(true);
});
