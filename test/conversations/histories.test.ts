import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { claudeSession, jsonLines } from '../support/conversations';
import { waymark } from '../support/waymark';

const titles = async (box) => (await box.data(['history', 'list'])).conversations.map((one) => one.title).sort();

test("turning on copies every agent's history for this project, and says what it found", async () => {
  const box = waymark();
  const at = '2026-05-06T07:08:09.000Z';
  claudeSession(box, { date: '2026-01-02T00:00:00Z', cwd: join(box.project, 'deleted/subfolder') }).turn(
    'In Claude Code',
  );
  claudeSession(box, { cwd: `${box.project}-two` }).turn('In another project');
  const garbled = box.write(
    claudeSession(box).turn('With a bad line').path.replace('.jsonl', '-2.jsonl'),
    'Dear diary\n',
  );
  box.write(
    join(box.env.CODEX_HOME, 'sessions/2026/05/06/rollout-one.jsonl'),
    jsonLines([
      { timestamp: at, type: 'session_meta', payload: { id: 'codex-1', cwd: box.project } },
      { timestamp: at, type: 'event_msg', payload: { type: 'user_message', message: 'In Codex' } },
    ]),
  );
  const projectHash = createHash('sha256').update(box.project).digest('hex');
  const messages = [{ id: '1', timestamp: at, type: 'user', content: 'In Gemini' }];
  box.write(
    join(box.user, `.gemini/tmp/${projectHash}/chats/session-1.json`),
    JSON.stringify({ sessionId: 'gemini-1', projectHash, messages }),
  );
  const storage = join(
    box.user,
    process.platform === 'darwin' ? 'Library/Application Support' : '.config',
    'Code/User/workspaceStorage/abc',
  );
  box.write(join(storage, 'workspace.json'), JSON.stringify({ folder: `file://${box.project}` }));
  const requests = [
    {
      requestId: 'r1',
      timestamp: Date.parse(at),
      message: { text: 'In Copilot' },
      response: [{ value: 'Hello.' }],
      result: {},
    },
  ];
  box.write(
    join(storage, 'chatSessions/copilot-1.json'),
    JSON.stringify({ version: 3, sessionId: 'copilot-1', requests }),
  );

  const { history } = await box.data(['on']);
  expect(await titles(box)).toEqual(['In Claude Code', 'In Codex', 'In Copilot', 'In Gemini', 'With a bad line']);
  expect(history).toMatchObject({
    owed: 5,
    unmatched: [{ folder: `${box.project}-two`, conversations: 1, exists: false }],
  });
  expect(history.agents).toContainEqual({ agent: 'codex', conversations: 1, from: at, to: at });
  expect(history.warnings).toEqual([expect.stringContaining(garbled)]);
  expect((await box.run(['on'])).stdout).toMatch(/2026-05-06 to 2026-05-06.*deletes conversations after 30 days/s);
});

test('a transcript that is not valid text is reported, and the others are still read', async () => {
  const box = waymark();
  const { path } = claudeSession(box).turn('Ship to Zürich');
  box.write(path, Buffer.from(readFileSync(path, 'utf8'), 'latin1'));
  claudeSession(box).turn('Ship to Genève');
  const cause = expect.stringContaining(`${path} is not valid UTF-8 text`);

  expect((await box.data(['on'])).history.warnings).toEqual([cause]);
  expect(await titles(box)).toEqual(['Ship to Genève']);
  expect(await box.data(['read', dirname(path)])).toMatchObject({
    conversations: [{ title: 'Ship to Genève' }],
    warnings: [cause],
  });
  expect(await box.run(['read', path])).toMatchObject({ stdout: '', stderr: cause });
});

test("a history folder is found by the client's variables, whoever started the sidecar", async () => {
  const box = waymark();
  await box.data(['on']);
  const env = { ...box.env, CLAUDE_CONFIG_DIR: join(box.root, 'other-profile') };
  claudeSession({ ...box, env }).turn('In another profile');
  expect(await titles(box)).toEqual([]);
  await box.data(['status'], { env });
  expect(await titles(box)).toEqual(['In another profile']);
});

test("a removed worktree's conversations are the project's, and other folders can be assigned", async () => {
  const box = waymark();
  box.git(box.project, 'init');
  box.git(box.project, 'commit', '--allow-empty', '-m', 'Begin');
  const [deleted, removed, unseen, nested] = ['deleted', 'removed', 'unseen', 'shop/vendor'].map((name) =>
    join(box.root, name),
  );
  for (const folder of [deleted, removed]) box.git(box.project, 'worktree', 'add', folder);
  rmSync(deleted, { recursive: true });
  mkdirSync(nested);
  box.git(nested, 'init');
  await box.data(['on']);
  box.git(box.project, 'worktree', 'remove', removed);
  for (const [title, cwd] of Object.entries({ deleted, removed, unseen, nested }))
    claudeSession(box, { cwd }).turn(title);

  expect(await titles(box)).toEqual(['deleted', 'removed']);
  expect((await box.run(['project', 'history'])).stdout).toContain(`${unseen} (gone)`);
  await box.data(['project', 'assign', unseen]);
  expect(await titles(box)).toEqual(['deleted', 'removed', 'unseen']);
});

test('a conversation that two files hold is counted once before a run', async () => {
  const box = waymark();
  const session = claudeSession(box, { cwd: '/elsewhere' }).turn('First');
  const copy = box.write('copy.jsonl', readFileSync(session.path));
  session.turn('Second');
  for (const args of [['on'], ['seat', 'primary', 'builtin']]) await box.data(args);
  expect(await box.data(['ingest', copy, session.path, '--dry-run'])).toMatchObject({ owed: 1 });
});

test('a half-written last line waits for the rest', async () => {
  const box = waymark();
  const session = claudeSession(box).turn('We decided to use pnpm for installs.');
  const line = jsonLines([
    {
      type: 'user',
      uuid: 'u2',
      sessionId: session.id,
      cwd: box.project,
      message: { role: 'user', content: 'We decided to deploy on Fly.' },
    },
  ]);
  box.append(session.path, line.slice(0, 70));
  await box.data(['on']);
  await box.data(['seat', 'primary', 'builtin']);
  expect(await box.run(['ingest'])).toMatchObject({ code: 0, stderr: expect.not.stringContaining('Warning') });
  box.append(session.path, line.slice(70));
  expect(await box.data(['ingest'])).toMatchObject({ ingested: 1, created: 1 });
});
