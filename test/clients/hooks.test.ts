import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { ADAPTERS } from '../../sidecar/adapters';
import { stripInjected } from '../../sidecar/transcripts/strip-injected';
import { claudeSession } from '../support/conversations';
import { copyBuild } from '../support/files';
import { CLI } from '../support/sandbox';
import { notesReply, scriptedModel } from '../support/scripted-model';
import { waymark } from '../support/waymark';
import { hooked, PATIENT } from './hooks-support';

const DECISION = 'We decided to use Postgres 16 for the orders database.';
const QUESTION = 'Which database do we use for orders?';
const NOTHING = { context: '', line: '' };

test('standing notes come at the start and after a compaction, and other notes once, when asked about', async () => {
  const { box, call, fire } = await hooked();
  await call('notes/remember', { name: 'tabs', body: 'Indent with tabs.' });
  await call('notes/pin', { name: 'tabs', pinned: true });
  await call('notes/remember', { name: 'orders-database', body: DECISION });
  const session = claudeSession(box);

  const start = await fire('SessionStart', session, { source: 'startup' });
  expect(start.context).toContain('Indent with tabs.');
  expect(start.context).not.toContain('Postgres');
  const notification = `<task-notification>${QUESTION}</task-notification>`;
  expect(await fire('UserPromptSubmit', session, { prompt: notification })).toEqual(NOTHING);
  expect(await fire('UserPromptSubmit', session, { prompt: QUESTION, agent_id: 'a1' })).toEqual(NOTHING);
  expect(await fire('UserPromptSubmit', session, { prompt: QUESTION })).toEqual({
    context: expect.stringContaining(DECISION),
    line: 'Waymark recalled 1 note: orders-database',
  });
  expect(await fire('UserPromptSubmit', session, { prompt: QUESTION })).toEqual(NOTHING);
  expect((await fire('SessionStart', session, { source: 'compact' })).context).toBe(start.context);

  const chat = { id: 'chat-1' };
  expect((await fire('SessionStart', chat, { agent: 'copilot', source: 'new' })).context).toBe(start.context);
  expect(await fire('PreCompact', chat, { agent: 'copilot' })).toEqual(NOTHING);
  // A recall that fails before it has opened its stores leaves the briefing to the next prompt.
  const unopenable = box.write(join(box.home, 'user', 'store.sqlite'), 'Not a store.');
  expect(await fire('UserPromptSubmit', chat, { agent: 'copilot', prompt: 'Well?' })).toEqual(NOTHING);
  rmSync(unopenable);
  expect((await fire('UserPromptSubmit', chat, { agent: 'copilot', prompt: 'Go on' })).context).toBe(start.context);
});

test("the context fits each agent's limit, and the readers shed all of it", async () => {
  const { box, call, fire } = await hooked();
  await call('config/set', { name: 'recall.time', value: true });
  await call('config/set', { name: 'recall.budgetBytes', value: 100_000 });
  await call('config/set', { name: 'recall.briefingBytes', value: 100_000 });
  for (let index = 0; index < 40; index++) {
    const body = Array.from({ length: 110 }, (_, word) => `wört${index}x${word}`).join(' ');
    await call('notes/remember', { name: `rule-${index}`, body });
    await call('notes/pin', { name: `rule-${index}`, pinned: true });
  }
  for (const agent of ['claude-code', 'codex', 'copilot', 'gemini']) {
    const { limitBytes } = ADAPTERS[agent].hooks;
    const event = agent === 'gemini' ? 'BeforeAgent' : 'UserPromptSubmit';
    const { context } = await fire(event, claudeSession(box), { agent, prompt: `Hello ${'x '.repeat(200_000)}` });
    expect(Buffer.byteLength(context)).toBeLessThanOrEqual(limitBytes);
    expect(Buffer.byteLength(context)).toBeGreaterThan(limitBytes * 0.35);
    expect(context).toMatch(/It is \w+day/);
    expect(stripInjected(`${context}\nHello`)).toBe('Hello');
  }
});

test('a reply written after the hook is walked, once, although the tailer sees it too', async () => {
  const model = await scriptedModel(notesReply({ name: 'orders-database', body: DECISION }));
  const { box, call, fire, bodies } = await hooked();
  await box.data(['model', 'add', 'mock', '--base-url', model.url, '--model', 'm', '--key-env', 'MOCK_KEY']);
  await call('models/seat', { seat: 'primary', name: 'mock' });
  const env = { ...PATIENT, MOCK_KEY: 'only-the-hook-has-this' };
  const session = claudeSession(box).prompt(DECISION);

  await fire('Stop', session, { env, last_assistant_message: 'Noted, Postgres it is.' });
  await expect.poll(async () => (await call('sidecar/status')).conversations).toBe(1);
  session.reply('Noted, Postgres it is.');
  await expect.poll(bodies).toBe(DECISION);
  expect(model.requests[0].newTurns).toContain('Noted, Postgres it is.');
  expect(model.requests[0].headers.authorization).toBe('Bearer only-the-hook-has-this');
  expect((await fire('UserPromptSubmit', session, { prompt: 'Thanks' })).line).toBe(
    'Waymark filed 1 new: orders-database',
  );

  await call('projects/attach', { catchUp: true });
  session.turn('Now rename the table.');
  expect(await fire('Stop', session)).toEqual(NOTHING);
  await fire('SessionEnd', session);
  await expect.poll(async () => [model.requests.length, (await call('sidecar/status')).owed]).toEqual([2, 0]);
  expect(model.requests[1].newTurns).not.toContain('Postgres');
});

test('a compaction and the end force a walk that is not due, in the project where the conversation began', async () => {
  const { box, call, fire, bodies } = await hooked();
  await call('config/set', { name: 'walk.every', value: 20 });
  const elsewhere = { cwd: join(box.root, 'blog') };
  mkdirSync(elsewhere.cwd);
  await call('projects/on', { target: elsewhere });
  const session = claudeSession(box).turn(DECISION);

  await fire('Stop', session);
  await expect.poll(async () => (await call('sidecar/status')).waitingTurns).toBe(1);
  expect(await bodies()).toBe('');
  await fire('PreCompact', session);
  await expect.poll(bodies).toContain('Postgres 16');
  await fire('SessionEnd', session.turn('We decided to use RabbitMQ for the invoice queue.'), elsewhere);
  await expect.poll(bodies).toContain('RabbitMQ');
  expect(await call('sidecar/status', { target: elsewhere })).toMatchObject({ notes: 0, conversations: 0 });
});

test("the walker's refusal is shown once in each conversation", async () => {
  const { box, call, fire } = await hooked({ seat: 'none' });
  const session = claudeSession(box).turn(DECISION);
  await fire('Stop', session);
  await expect.poll(async () => (await call('sidecar/status')).attention).toHaveLength(1);
  expect((await fire('UserPromptSubmit', session, { prompt: 'Go on' })).line).toContain('No seat is set');
  expect(await fire('UserPromptSubmit', session, { prompt: 'Go on' })).toEqual(NOTHING);
  expect((await fire('SessionStart', claudeSession(box))).line).toContain('No seat is set');
});

test("the extension's own hooks walk a Copilot chat from VS Code's file, and recall for the next", async () => {
  const { box, inputOf, bodies, doctor } = await hooked();
  const { hooks } = JSON.parse(readFileSync('dist/plugin/hooks/hooks.json', 'utf8'));
  expect(Object.keys(hooks)).toEqual(Object.keys(ADAPTERS.copilot.hooks.events));
  expect(hooks.PostToolUse[0].matcher).toBe(ADAPTERS.copilot.hooks.toolHooks.PostToolUse.matcher);
  const fire = (event, chat, fields = {}, env = box.env) =>
    execFileSync('sh', ['-c', hooks[event][0].hooks[0].command], {
      input: inputOf(event, chat, fields),
      env: { ...env, ...PATIENT, CLAUDE_PLUGIN_ROOT: join(CLI, '..', 'plugin') },
      encoding: 'utf8',
    });
  const storage = join(box.user, '.config', 'Code', 'User', 'workspaceStorage', 'a1');
  box.write(join(storage, 'workspace.json'), JSON.stringify({ folder: pathToFileURL(box.project) }));
  const request = {
    requestId: 'r1',
    timestamp: Date.now(),
    message: { text: DECISION },
    response: [{ value: 'Fine.' }],
    result: {},
  };
  box.write(
    join(storage, 'chatSessions', 'one.json'),
    JSON.stringify({ version: 3, sessionId: 'one', requests: [request] }),
  );
  await box.data(['status']);

  fire('Stop', { id: 'one', path: box.write('log-for-hooks.jsonl', '{"type":"session.start"}\n') });
  await expect.poll(bodies).toContain('Postgres 16');
  expect(fire('UserPromptSubmit', { id: 'two' }, { prompt: QUESTION })).toContain('Postgres 16');
  await expect.poll(doctor).toContain('Copilot: recall is automatic');
  expect(fire('Stop', { id: 'two' }, {}, { PATH: box.env.PATH, HOME: box.root })).toBe('');
});

test('with memory never on, a hook starts nothing and writes nothing, whatever its arguments', async () => {
  const box = waymark();
  const input = JSON.stringify({ hook_event_name: 'SessionStart', session_id: 's', cwd: box.project });
  for (const args of [['claude-code'], [], ['cursor'], ['--no-such-flag', 'codex', 'extra', '--json']]) {
    expect(await box.run(['hook', ...args], { input })).toEqual({ code: 0, stdout: '', stderr: '' });
  }
  expect(existsSync(box.home)).toBe(false);
});

test('bad input, an unknown event and memory that is off give no context, and doctor says which', async () => {
  const { box, call, fire, inputOf, doctor } = await hooked();
  await call('notes/remember', { name: 'orders-database', body: DECISION });
  const session = claudeSession(box);
  const bad = [
    ['', 'is not a JSON object'],
    ['[1]', 'is not a JSON object'],
    [inputOf('UserPromptSubmit', session, { prompt: 7 }), 'has an unusable "prompt"'],
    [inputOf('Stop', session, { cwd: 'shop' }), 'has no absolute "cwd"'],
  ];
  for (const [input, cause] of bad) {
    expect(await box.run(['hook', 'codex'], { input, env: PATIENT })).toEqual({ code: 0, stdout: '', stderr: '' });
    expect(JSON.stringify(await call('sidecar/doctor'))).toContain(JSON.stringify(cause).slice(1, -1));
  }
  expect(await fire('constructor', session)).toEqual(NOTHING);
  await expect.poll(doctor).toContain('an event that Waymark does not use');

  await call('config/set', { name: 'recall.enabled', value: false });
  expect(await fire('UserPromptSubmit', session, { prompt: QUESTION })).toEqual(NOTHING);
  await call('config/set', { name: 'recall.enabled', value: true });
  await call('projects/off');
  expect(await fire('UserPromptSubmit', session, { prompt: QUESTION })).toEqual(NOTHING);
  expect(await doctor()).toContain('where memory was off');
});

test('a hook gives up on a frozen sidecar, and neither its notes nor its walk are lost', async () => {
  const { box, call, fire, bodies, doctor } = await hooked();
  await call('notes/remember', { name: 'orders-database', body: DECISION });
  const session = claudeSession(box).turn('We decided to use RabbitMQ for the invoice queue.');
  const { pid } = await call('sidecar/status');
  process.kill(pid, 'SIGSTOP');
  try {
    const hooks = [
      fire('UserPromptSubmit', session, { env: {}, prompt: QUESTION }),
      fire('Stop', session, { env: {} }),
    ];
    expect(await Promise.all(hooks)).toEqual([NOTHING, NOTHING]);
    expect(readFileSync(join(box.home, 'hooks', 'missed.jsonl'), 'utf8')).not.toContain(QUESTION);
  } finally {
    process.kill(pid, 'SIGCONT');
  }
  await expect.poll(bodies).toContain('RabbitMQ');
  expect((await fire('UserPromptSubmit', session, { prompt: QUESTION })).context).toContain(DECISION);
  expect(await doctor()).toMatch(/hook failed at .* within 1300 ms/);
});

test('a hook gives up on a lock that nobody answers for, and on input that never ends', async () => {
  const { box, fire } = await hooked();
  const session = claudeSession(box).turn(DECISION);
  const { pid } = await box.data(['status']);
  const address = join(box.home, 'run', 'address');
  const listening = readFileSync(address);
  writeFileSync(address, `${pid}\n${join(box.root, 'nobody.sock')}`);
  const waiting = spawn(process.execPath, [CLI, 'hook', 'codex'], { env: box.env });
  onTestFinished(() => void waiting.kill());
  const exited = once(waiting, 'exit');

  expect(await fire('UserPromptSubmit', session, { env: {}, prompt: QUESTION })).toEqual(NOTHING);
  expect(await exited).toEqual([0, null]);
  writeFileSync(address, listening);
  expect((await box.run(['doctor'])).stdout).toMatch(/sidecar did not answer[^]*input did not end/);
});

test('a hook starts a dead sidecar, replaces an older one, and works without the pipe binding', async () => {
  const { box, call, fire } = await hooked();
  await call('notes/remember', { name: 'orders-database', body: DECISION });
  const recalls = async (options = {}) =>
    (await fire('UserPromptSubmit', claudeSession(box), { prompt: QUESTION, ...options })).context;
  process.kill((await call('sidecar/status')).pid, 'SIGKILL');
  expect(await recalls()).toContain(DECISION);

  const unbound = box.write('unbound.cjs', 'delete process.binding;');
  expect(await recalls({ env: { ...PATIENT, NODE_OPTIONS: `--require ${unbound}` } })).toContain(DECISION);

  const newer = join(box.root, 'newer');
  copyBuild(newer);
  execFileSync('sh', ['-c', `grep -rlE 'builtAt:[0-9]' . | xargs sed -i.old -E 's/builtAt:([0-9])/builtAt:1\\1/'`], {
    cwd: newer,
  });
  const { pid } = await box.data(['status']);
  expect(await recalls({ cli: join(newer, 'cli.js') })).toContain(DECISION);
  expect((await box.data(['status'])).pid).not.toBe(pid);
  expect(readFileSync(join(box.home, 'launcher', 'waymark'), 'utf8')).toContain(newer);
});
