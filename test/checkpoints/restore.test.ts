import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { beforeEach, expect, test, vi } from 'vitest';
import { CheckpointRepository } from '../../sidecar/checkpoints/repository';
import { applyRestore, planRestore } from '../../sidecar/checkpoints/restore-files';
import { scratchFolder } from '../support/scratch';

const LIMITS = { fileMb: 0.001, totalMb: 1, excluded: [] };

beforeEach(() => {
  vi.stubEnv('HOME', scratchFolder());
  vi.stubEnv('XDG_CONFIG_HOME', '');
});

/** Every file and link, with its bytes and permissions. */
function treeOf(root, folder = '') {
  const at = (path) => Buffer.from(join(root, path), 'latin1');
  const entries = fs.readdirSync(at(folder), 'latin1').flatMap((name) => {
    const path = join(folder, name);
    const stat = fs.lstatSync(at(path));
    if (name === '.git') return [];
    if (stat.isDirectory()) return Object.entries(treeOf(root, path));
    if (stat.isSymbolicLink()) return [[path, `-> ${fs.readlinkSync(at(path))}`]];
    return [[path, `${(stat.mode & 0o777).toString(8)} ${fs.readFileSync(at(path), 'latin1')}`]];
  });
  return Object.fromEntries(entries);
}

function workspace({ checkout = true } = {}) {
  const scratch = scratchFolder();
  const root = join(scratch, 'work');
  fs.mkdirSync(root);
  const git = (...args) => execFileSync('git', args, { cwd: root, stdio: 'pipe' });
  if (checkout) git('init');
  const repository = new CheckpointRepository(join(scratch, 'private'), root);

  /** Removes whatever would stop a file from being made at a path. */
  function clear(path) {
    for (let parent = dirname(path); parent !== '.'; parent = dirname(parent)) {
      const stat = fs.existsSync(join(root, dirname(parent))) && lstat(parent);
      if (stat && !stat.isDirectory()) fs.rmSync(join(root, parent));
    }
    fs.mkdirSync(join(root, dirname(path)), { recursive: true });
    fs.rmSync(join(root, path), { recursive: true, force: true });
    return join(root, path);
  }
  function lstat(path) {
    try {
      return fs.lstatSync(join(root, path));
    } catch {
      return undefined;
    }
  }
  function write(path, content, mode = 0o644) {
    fs.writeFileSync(clear(path), content);
    fs.chmodSync(join(root, path), mode);
  }
  function edit({ kind, path, other, bytes, mode }) {
    if (kind === 'write') write(path, Buffer.from(bytes), mode);
    if (kind === 'link') fs.symlinkSync(`missing/${other}`, clear(path));
    if (kind === 'delete') clear(path);
    if (kind === 'rename' && lstat(path) && !lstat(path).isDirectory()) {
      fs.renameSync(join(root, path), join(scratch, 'moving'));
      fs.renameSync(join(scratch, 'moving'), clear(other));
    }
  }
  /** Gives the plan, with the goal that undoes it. */
  async function restore(goal) {
    const plan = await planRestore(repository, LIMITS, goal);
    await applyRestore(repository, plan);
    return { ...plan, undo: { ...plan.present, only: plan.changes.map(({ path }) => path) } };
  }
  return {
    root,
    scratch,
    git,
    write,
    edit,
    restore,
    take: async () => ({ atMs: Date.now(), ...(await repository.snapshot(LIMITS)) }),
    tree: () => treeOf(root),
  };
}

const editsOf = (names) => {
  const path = fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 3 }).map((parts) => parts.join('/'));
  const edit = fc.record({
    kind: fc.constantFrom('write', 'write', 'write', 'link', 'delete', 'rename'),
    path,
    other: path,
    bytes: fc.oneof(fc.uint8Array(), fc.constantFrom('a\r\nb\r\n', '$Id$\n', '')),
    mode: fc.constantFrom(0o644, 0o755),
  });
  return fc.array(edit, { minLength: 4, maxLength: 14 });
};
const NAMES = ['a', 'b', '-n *?\n"é'];
const numRuns = Number(process.env.WAYMARK_RUNS ?? 15);
const isIgnored = (path) => path.split('/').some((part) => part === 'out' || part === 'x.log');
const ignoredIn = (tree) => Object.entries(tree).filter(([path]) => isIgnored(path));

test('a restore gives the exact tree of the checkpoint, and its undo the exact tree before the restore', async () => {
  const property = fc.asyncProperty(editsOf(NAMES), editsOf(NAMES), fc.boolean(), async (first, agents, checkout) => {
    const { write, edit, take, restore, tree } = workspace({ checkout });
    write('.gitattributes', '* text=auto eol=lf ident\n');
    first.forEach(edit);
    const [before, checkpoint] = [tree(), await take()];
    agents.forEach(edit);
    const after = tree();

    const { undo, blocked } = await restore(checkpoint);
    expect({ blocked, tree: tree() }).toEqual({ blocked: [], tree: before });
    await restore(undo);
    expect(tree()).toEqual(after);
  });
  await fc.assert(property, { numRuns });
}, 600_000);

test('ignored files are untouched, even where they stand in the way', async () => {
  const edits = editsOf(['a', 'b', 'out', 'x.log']);
  const property = fc.asyncProperty(edits, edits, fc.boolean(), async (first, agents, checkout) => {
    const { write, edit, take, restore, tree } = workspace({ checkout });
    write('.gitignore', 'out\n*.log\n');
    first.forEach(edit);
    const [before, checkpoint] = [tree(), await take()];
    agents.forEach(edit);
    const after = tree();

    const { undo, blocked, kept } = await restore(checkpoint);
    const restored = Object.entries(before).filter(([path]) => !isIgnored(path) && !blocked.includes(path));
    const onlyCopies = kept.map(({ path }) => [path, after[path]]);
    expect(tree()).toEqual(Object.fromEntries([...restored, ...onlyCopies, ...ignoredIn(after)]));
    await restore(undo);
    expect(tree()).toEqual(after);
  });
  await fc.assert(property, { numRuns });
}, 600_000);

test('a change to the ignore rules loses nothing, whichever way it goes', async () => {
  const { write, take, restore, tree } = workspace();
  write('.gitignore', '.env\n*.log\n');
  write('.env', 'the only copy');
  write('logs/a.log', 'old');
  write('build/keep', 'first');
  const [before, checkpoint] = [tree(), await take()];
  write('.gitignore', 'build/\n');
  write('build/keep', 'second');
  write('build/made', 'ignored now');
  write('logs/new.ts', 'new');
  const after = tree();

  const { undo } = await restore(checkpoint);
  expect(tree()).toEqual({ ...before, 'build/made': '644 ignored now' });
  await restore(undo);
  expect(tree()).toEqual(after);
});

test('a file over the limit is neither deleted nor overwritten, and a workspace over it is refused', async () => {
  const { write, take, restore, tree } = workspace();
  write('shrinks', 'x'.repeat(5000));
  write('grows', 'small');
  const checkpoint = await take();
  write('shrinks', 'small');
  write('grows', 'x'.repeat(5000));
  const after = tree();
  expect(await restore(checkpoint)).toMatchObject({ changes: [], blocked: ['grows'] });
  expect(tree()).toEqual(after);

  for (let file = 0; file < 1100; file++) write(`many/${file}`, 'x'.repeat(1000));
  await expect(take()).rejects.toThrow(/over 1 MB.*checkpoints\.totalMb/);
});

test('a restore that stops ignoring a large ignored folder can still be undone', async () => {
  const { write, take, restore, tree } = workspace();
  write('.gitignore', '');
  const checkpoint = await take();
  write('.gitignore', 'packages/\n');
  for (let file = 0; file < 1100; file++) write(`packages/${file}`, 'x'.repeat(1000));
  const after = tree();
  await restore((await restore(checkpoint)).undo);
  expect(tree()).toEqual(after);
});

test('inner repositories, tracked ignored files, private modes and any file name come back', async () => {
  const { root, git, write, take, restore, tree } = workspace();
  const notUtf8 = Buffer.from(`${root}/caf\xe9`, 'latin1');
  write('.gitignore', 'pinned\n');
  write('pinned', 'tracked');
  git('add', '--force', 'pinned');
  write('vendor/lib/a.c', 'int a;');
  write('vendor/lib/.gitignore', '*.o\n');
  git('init', 'vendor/lib');
  write('id_key', 'mine', 0o600);
  fs.writeFileSync(notUtf8, 'bytes');
  const [before, checkpoint] = [tree(), await take()];
  for (const path of ['pinned', 'vendor/lib/a.c', 'vendor/lib/b.c', 'vendor/lib/a.o']) write(path, 'changed');
  for (const path of [notUtf8, join(root, 'id_key')]) fs.rmSync(path);

  await restore(checkpoint);
  expect(tree()).toEqual({ ...before, 'vendor/lib/a.o': '644 changed' });
});

test('nothing is written through a link that took a folder’s place', async () => {
  const { root, scratch, write, take, restore, tree } = workspace();
  write('src/a.ts', 'ours');
  const [before, checkpoint] = [tree(), await take()];
  fs.renameSync(join(root, 'src'), join(scratch, 'elsewhere'));
  fs.writeFileSync(join(scratch, 'elsewhere', 'a.ts'), 'theirs');
  fs.symlinkSync('../elsewhere', join(root, 'src'));

  await restore(checkpoint);
  expect(tree()).toEqual(before);
  expect(fs.readFileSync(join(scratch, 'elsewhere', 'a.ts'), 'utf8')).toBe('theirs');
});

test.each([
  ['cp .env app.env && rm .env', ['app.env']],
  ['cp .env app.env && : > .env', ['app.env']],
  ['sed "s/=/: /" .env > app.yaml && rm .env', ['app.yaml']],
  ['cat .env >> settings.py && rm .env', ['settings.py']],
  ['head -1 .env > mail.env && tail -2 .env > rest.env && rm .env', ['mail.env', 'rest.env']],
  ['mv keys public', ['public/signing.pem']],
  ['mv ../download.csv settings.py', ['settings.py']],
  ['cp .env app.env', []],
  ['rm .env && echo "print(greeting)" > hello.py', []],
  ['mv settings.py config.py && echo "# moved" >> config.py', []],
])('after `%s`, a restore keeps %j', async (command, expected) => {
  const { root, write, take, restore, tree } = workspace();
  write('../download.csv', 'from,elsewhere');
  write('.gitignore', '/.env\nkeys/\n');
  write('.env', 'MAIL_HOST=smtp.internal\nQUEUE_NAME=orders-east\nREGION=north-2\n');
  write('keys/signing.pem', 'made-up key material');
  write('settings.py', 'import os\nhost = os.environ["MAIL_HOST"]\nqueue = os.environ["QUEUE_NAME"]\n');
  await sleep(2);
  const [before, checkpoint] = [tree(), await take()];
  execFileSync('sh', ['-c', command], { cwd: root });
  const after = tree();

  expect((await restore(checkpoint)).kept.map(({ path }) => path)).toEqual(expected);
  const unignored = (files) => Object.entries(files).filter(([path]) => !/^(?:\.env|keys\/)/.test(path));
  const kept = expected.map((path) => [path, after[path]]);
  expect(Object.fromEntries(unignored(tree()))).toEqual(Object.fromEntries([...unignored(before), ...kept]));
});

test('a copy of a large ignored folder is kept once the original has gone', async () => {
  const { root, write, take, restore } = workspace();
  write('.gitignore', 'uploads/\n');
  for (let file = 0; file < 40; file++) write(`uploads/${file}.png`, `image ${file}`);
  const checkpoint = await take();
  execFileSync('sh', ['-c', 'mkdir web && cp -r uploads web/images && rm -r uploads'], { cwd: root });
  write('web/index.html', 'new');
  const { changes, kept } = await restore(checkpoint);
  expect([changes.map(({ path }) => path), kept.length]).toEqual([['web/index.html'], 40]);
});
