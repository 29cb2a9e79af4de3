import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hooked } from '../clients/hooks-support';
import { claudeSession } from '../support/conversations';

const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => statSync(join(folder, path)).isFile())
    .map((path) => [path, readFileSync(join(folder, path), 'latin1')]);

async function project() {
  const { box, call, fire } = await hooked();
  const session = claudeSession(box);
  const set = (name, value) => call('config/set', { name: `checkpoints.${name}`, value });
  await set('waitMs', 30_000);
  /** A hooked prompt, after which the agent rewrites a file. */
  async function turn(prompt, content) {
    await fire('UserPromptSubmit', session, { prompt });
    session.turn(prompt);
    box.write('shop/app.ts', content);
  }
  const list = async () => (await box.data(['history', 'checkpoints'])).checkpoints;
  return { box, call, set, turn, list, session, app: () => readFileSync(join(box.project, 'app.ts'), 'utf8') };
}

test("a hooked prompt's files can be restored and the restore undone, and the person's repository is untouched", async () => {
  const { box, call, set, turn, list, app } = await project();
  box.write('shop/app.ts', 'zero');
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'First']]) box.git(box.project, ...args);
  await call('projects/on');
  const repository = filesUnder(join(box.project, '.git'));

  await turn('Start the shop', 'one');
  expect((await box.run(['history', 'checkpoints'])).stdout).toMatch(/No checkpoints here.*checkpoints on/);
  await box.data(['history', 'checkpoints', 'on']);
  await turn('Add a basket', 'two');
  await set('waitMs', 0);
  await turn('Go on', 'three');
  await expect.poll(async () => (await box.run(['doctor'])).stdout).toMatch(/not finished before the agent began/);
  await set('waitMs', 30_000);
  await turn('Go on', 'four');
  box.write('shop/src/basket.ts', 'new');

  const [latest, first, ...others] = await list();
  expect([latest.prompt.opening, first.prompt.opening, others]).toEqual(['Go on', 'Add a basket', []]);
  expect(await call('checkpoints/file', { checkpoint: latest.id, path: 'app.ts' })).toEqual({ text: 'three' });
  expect(await box.error(['history', 'restore', first.id])).toMatchObject({
    exit: 2,
    message: expect.stringMatching(/2 files.*--yes/),
  });
  expect((await box.data(['history', 'restore', first.id, '--dry-run'])).changes).toEqual([
    { path: 'app.ts', action: 'change' },
    { path: 'src/basket.ts', action: 'delete' },
  ]);
  expect(app()).toBe('four');

  await box.data(['history', 'restore', first.id.slice(0, 6), '--yes']);
  expect([app(), existsSync(join(box.project, 'src'))]).toEqual(['one', false]);
  box.write('shop/later.ts', 'written after the restore');
  await box.stop();
  await box.data(['history', 'restore', 'undo', '--yes']);
  expect([app(), readdirSync(box.project).sort()]).toEqual(['four', ['.git', 'app.ts', 'later.ts', 'src']]);
  expect(filesUnder(join(box.project, '.git'))).toEqual(repository);
  expect(await box.error(['history', 'restore', 'nope'])).toMatchObject({ exit: 1, code: 'no-checkpoint' });
});

test('old checkpoints leave the disk, and a chat message gets one too', async () => {
  const { box, call, set, turn, list } = await project();
  await set('enabled', true);
  await set('keep', 2);
  box.write('shop/app.ts', 'oldest');
  const oldest = box.git(box.project, 'hash-object', 'app.ts').trim();
  const folder = join(box.home, 'projects', (await box.data(['status'])).project.id, 'checkpoints');
  const holdsOldest = () => readdirSync(folder, { recursive: true }).some((path) => path.includes(oldest.slice(2)));

  await turn('First', 'second');
  await turn('Second', 'third');
  expect(holdsOldest()).toBe(true);
  await call('chat/store', {
    conversation: 'c',
    turn: 't',
    at: new Date(Date.now() + 60_000).toISOString(),
    prompt: 'Third',
  });
  expect((await list()).map(({ prompt }) => prompt.opening)).toEqual(['Third', 'Second']);
  expect((await call('checkpoints/list', { conversation: 'waymark:c' })).messages).toEqual(['t']);
  await expect.poll(holdsOldest).toBe(false);

  expect(await box.data(['history', 'checkpoints', 'clear'])).toEqual({ removed: 2 });
  expect(readdirSync(folder)).toEqual([]);
});

test("a checkpoint's file is read as the text that was saved, or is reported as binary or as not UTF-8", async () => {
  const { box, call, set, turn, list } = await project();
  await set('enabled', true);
  box.write('shop/utf16.txt', Buffer.from('\ufeffZürich', 'utf16le'));
  box.write('shop/latin1.txt', Buffer.from('Zürich', 'latin1'));
  box.write('shop/logo.png', Buffer.from([0x89, 0x50, 0, 0]));
  await turn('First', 'one');

  const [{ id }] = await list();
  const read = (path) => call('checkpoints/file', { checkpoint: id, path });
  expect(await read('utf16.txt')).toEqual({ text: 'Zürich' });
  expect(await read('logo.png')).toEqual({ text: null });
  expect(await read('absent.txt')).toEqual({ text: '' });
  await expect(read('latin1.txt')).rejects.toThrow('latin1.txt is not valid UTF-8');
});

test('a restore keeps an only copy, and names it, edited ignored files and missed checkpoints beforehand', async () => {
  const { box, set, turn, list, session, app } = await project();
  await set('enabled', true);
  box.write('shop/.gitignore', '.env\nlocal.toml\npackages/\n');
  box.write('shop/.env', 'MAIL_HOST=smtp.internal\n');
  box.write('shop/local.toml', 'workers = 2\n');
  for (let count = 0; count < 40; count++) box.write(`shop/packages/${count}.js`, 'vendored');
  await set('waitMs', 0);
  await turn('Set up', 'one');
  await expect.poll(async () => (await box.run(['history', 'checkpoints'])).stdout).toMatch(/^missed.*"Set up"/);
  await set('waitMs', 30_000);
  await turn('Tidy the settings', 'two');
  mkdirSync(join(box.project, 'config'));
  renameSync(join(box.project, '.env'), join(box.project, 'config/app.env'));
  box.write('shop/local.toml', 'workers = 16\n');
  session.tool('Edit', { file_path: box.write('shop/packages/7.js', 'patched') });
  session.turn('Typed while no hook answered');

  const [{ id }] = await list();
  expect(await box.data(['history', 'restore', id, '--dry-run'])).toMatchObject({
    changes: [{ path: 'app.ts', action: 'change' }],
    kept: [{ path: 'config/app.env', from: '.env' }],
    unrestored: [
      { path: 'packages/7.js', action: 'change' },
      { path: '.env', action: 'delete' },
      { path: 'local.toml', action: 'change' },
    ],
    missed: [
      { opening: 'Set up', undone: false },
      { opening: 'Typed while no hook answered', undone: true },
    ],
  });
  const { stderr } = await box.run(['history', 'restore', id, '--yes']);
  expect(stderr).toMatch(/only copy:\s+config\/app.env.*local.toml\s+changed since.*"Set up"\s+earlier/s);
  expect([app(), readFileSync(join(box.project, 'config/app.env'), 'utf8')]).toEqual([
    'one',
    'MAIL_HOST=smtp.internal\n',
  ]);
});

test.each(['another repository', 'a fresh clone'])(
  'a restore follows a moved folder, and spares %s at its old path',
  async (next) => {
    const { box, call, set, turn, list, app } = await project();
    const [cwd, remote] = [`${box.project}-v1`, 'https://git.example.com/shop'];
    box.write('shop/app.ts', 'zero');
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'First'], ['remote', 'add', 'origin', remote]])
      box.git(box.project, ...args);
    await call('projects/on');
    await set('enabled', true);
    await turn('Begin', 'one');
    const [{ id }] = await list();
    renameSync(box.project, cwd);
    box.git(box.root, ...(next === 'a fresh clone' ? ['clone', cwd, 'shop'] : ['init', 'shop']));
    if (next === 'a fresh clone') box.git(box.project, 'remote', 'set-url', 'origin', remote);
    box.write('shop/app.ts', 'the successor');
    box.write('shop/new.ts', 'its own');

    const byName = await box.error(['history', 'restore', id, '--yes', '--project', 'shop'], { cwd: box.user });
    expect(byName).toMatchObject({ code: 'no-checkpoint', message: expect.stringContaining('no longer at') });
    expect(await box.data(['history', 'restore', id, '--yes'], { cwd })).toMatchObject({ folder: cwd });
    expect(readFileSync(join(cwd, 'app.ts'), 'utf8')).toBe('zero');
    await box.data(['history', 'restore', 'undo', '--yes'], { cwd });
    expect(readFileSync(join(cwd, 'app.ts'), 'utf8')).toBe('one');
    expect([app(), existsSync(join(box.project, 'new.ts'))]).toEqual(['the successor', true]);
  },
);

test('a chat that holds its edits gets a checkpoint however long it takes, or is told why not', async () => {
  const { box, call, set } = await project();
  await set('enabled', true);
  await set('waitMs', 0);
  box.write('shop/app.ts', 'before');
  await call('chat/store', {
    conversation: 'c',
    turn: 't',
    at: new Date().toISOString(),
    prompt: 'Go',
    holdsEdits: true,
  });
  const take = () => call('checkpoints/take', { conversation: 'waymark:c', message: 't' });
  expect(await call('checkpoints/file', { ...(await take()), path: 'app.ts' })).toEqual({ text: 'before' });
  await set('totalMb', 0.000001);
  await expect(take()).rejects.toThrow(/gets no checkpoint/);
});
