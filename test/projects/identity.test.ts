import { cpSync, mkdirSync, renameSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { normaliseRemote } from '../../sidecar/projects/remotes';
import { claudeSession } from '../support/conversations';
import { waymark } from '../support/waymark';

async function machine() {
  const box = waymark();
  const window = await box.window();
  const at = (path) => {
    mkdirSync(join(box.root, path), { recursive: true });
    return join(box.root, path);
  };
  const call = (cwd, method, params = {}) => window.call(method, { target: { cwd }, ...params });
  return {
    box,
    at,
    call,
    repository(path, remote?) {
      const folder = at(path);
      box.git(folder, 'init', '-b', 'main');
      box.git(folder, 'commit', '--allow-empty', '-m', `Begin ${path} ${remote}`);
      if (remote) box.git(folder, 'remote', 'add', 'origin', remote);
      return folder;
    },
    clone(from, path, remote) {
      box.git(box.root, 'clone', from, path);
      box.git(at(path), 'remote', 'set-url', 'origin', remote);
      return at(path);
    },
    remember: (cwd, name) => call(cwd, 'notes/remember', { name, body: `A note on ${name}.` }),
    names: async (cwd) => (await call(cwd, 'notes/list')).notes.map((note) => note.name),
  };
}

test('worktrees, subfolders and links of one repository are one project', async () => {
  const { box, at, repository, remember, names, call } = await machine();
  const main = repository('api');
  await call(main, 'projects/on');
  await remember(at('api/src/deep'), 'shared');
  box.git(main, 'worktree', 'add', '../api-feature');
  symlinkSync(main, join(box.root, 'link'));
  for (const folder of [main, at('api-feature/docs'), join(box.root, 'link')]) {
    expect(await names(folder)).toEqual(['shared']);
    expect(await call(folder, 'sidecar/status')).toMatchObject({ on: true, project: { name: 'api' } });
  }
});

test('repositories with one folder name, and one inside another, are separate', async () => {
  const { box, repository, remember, names } = await machine();
  const folders = ['work/api', 'play/api', 'work/api/vendor/lib'].map((path) => repository(path));
  for (const [index, folder] of folders.entries()) await remember(folder, `note-${index}`);
  for (const [index, folder] of folders.entries()) expect(await names(folder)).toEqual([`note-${index}`]);
  expect(await box.error(['list', '--project', 'api'])).toMatchObject({
    exit: 2,
    message: expect.stringContaining('play/api'),
  });
  expect(await box.names(['--project', 'lib'])).toEqual(['note-2']);
  expect(await box.error(['list', '--project', 'nowhere'])).toMatchObject({ exit: 1, code: 'not-found' });
});

test('a folder without git works, and keeps its memory when git comes', async () => {
  const { at, repository, remember, names, call } = await machine();
  await call(at('notes'), 'projects/on');
  await remember(at('notes/drafts'), 'plain');
  expect(await names(at('notes-old'))).toEqual([]);
  repository('notes');
  expect(await names(at('notes'))).toEqual(['plain']);
});

test('turning memory on in the home folder does not include the folders below it', async () => {
  const { box, at, remember, names, call } = await machine();
  await call(box.user, 'projects/on');
  await remember(box.user, 'homely');
  expect(await names(at('home/other'))).toEqual([]);
});

test('a moved or re-cloned repository finds its memory, and still needs turning on', async () => {
  const { box, repository, clone, remember, names, call } = await machine();
  const first = repository('api', 'git@git.example.com:team/api.git');
  await call(first, 'projects/on');
  await remember(first, 'kept');
  const again = clone(first, 'again', 'https://someone:secret@git.example.com/Team/api');
  renameSync(first, join(box.root, 'moved'));

  for (const folder of [again, join(box.root, 'moved')]) {
    expect(await names(folder)).toEqual(['kept']);
    expect(await call(folder, 'sidecar/status')).toMatchObject({ on: false, off: 'new-location' });
  }
  await call(again, 'projects/on');
  expect(await call(again, 'sidecar/status')).toMatchObject({ on: true, notes: 1 });
});

test('the remote alone or the root commit alone is not enough, and project link joins them', async () => {
  const { box, repository, clone, remember, names } = await machine();
  const first = repository('api', 'https://git.example.com/team/api');
  await remember(first, 'kept');
  const fork = clone(first, 'fork', 'https://git.example.com/other/api');
  const stranger = repository('stranger', 'https://git.example.com/team/api');
  expect([await names(fork), await names(stranger)]).toEqual([[], []]);

  await box.data(['project', 'link', first], { cwd: fork });
  expect(await names(fork)).toEqual(['kept']);
  await remember(stranger, 'own');
  expect(await box.error(['project', 'link', first], { cwd: stranger })).toMatchObject({ code: 'forbidden' });
  expect(await names(stranger)).toEqual(['own']);
});

test('another repository at the same path inherits nothing, and the first is found again elsewhere', async () => {
  const { box, repository, clone, remember, names } = await machine();
  const first = repository('api', 'https://git.example.com/team/api');
  await remember(first, 'kept');
  box.git(box.root, 'clone', '--bare', first, 'backup.git');
  rmSync(first, { recursive: true });
  expect(await names(repository('api', 'https://git.example.com/team/unrelated'))).toEqual([]);
  expect(await names(clone('backup.git', 'restored', 'https://git.example.com/team/api'))).toEqual(['kept']);
});

test("a path's next owner gets neither the history nor the switch of the one before", async () => {
  const { box, at, repository, remember, call } = await machine();
  const makers = {
    repository: () => repository('reused', 'https://git.example.com/first'),
    folder: () => at('reused-folder'),
  };
  for (const [kind, make] of Object.entries(makers)) {
    const folder = make();
    utimesSync(claudeSession(box, { cwd: folder }).turn('Before.').path, 1000, 1000);
    expect((await box.data(['on'], { cwd: folder })).history.owed).toBe(1);
    await remember(folder, 'earlier');
    renameSync(folder, `${folder}-old`);

    repository(basename(folder), `https://git.example.com/after-${kind}`);
    expect(await call(folder, 'sidecar/status')).toMatchObject({ on: false, notes: 0 });
    claudeSession(box, { cwd: folder }).turn('After.');
    await call(folder, 'projects/on');
    expect((await call(folder, 'history/list')).conversations).toMatchObject([{ title: 'After.' }]);
  }
});

const KINDS = {
  'plain folder': ({ at }, path) => at(path),
  'repository with no commit': ({ box, at }, path) => (box.git(at(path), 'init'), at(path)),
  'clone of a template, with no remote': ({ box, at }, path) => {
    box.git(box.root, 'clone', 'template', path);
    box.git(at(path), 'remote', 'remove', 'origin');
    return at(path);
  },
};

test.each(Object.entries(KINDS))('a %s takes its memory along, and leaves nothing to the next', async (_, make) => {
  const tools = await machine();
  const { box, at, repository, remember, names, call } = tools;
  const titles = async (cwd) => (await call(cwd, 'history/list')).conversations.map(({ title }) => title);
  repository('template');
  const app = make(tools, 'app');
  claudeSession(box, { cwd: app }).turn('Before.');
  await box.data(['on'], { cwd: app });
  await remember(app, 'earlier');
  renameSync(app, `${app}-v1`);
  make(tools, 'app');
  claudeSession(box, { cwd: app }).turn('After.');

  // By its name, the first project is used before anything has looked at either folder.
  expect((await box.data(['history', 'list', '--project', 'app'], { cwd: box.user })).conversations).toHaveLength(1);
  expect(await call(at('app/src'), 'sidecar/status')).toMatchObject({ on: false, notes: 0, project: null });
  expect(await names(at('app-v1/src'))).toEqual(['earlier']);
  await call(app, 'projects/on');
  await call(`${app}-v1`, 'projects/on');
  expect([await titles(app), await titles(`${app}-v1`)]).toEqual([['After.'], ['Before.']]);
  expect((await call(app, 'projects/list')).projects).toMatchObject([
    { name: 'app', folders: [app] },
    { name: 'app-v1', folders: [`${app}-v1`] },
  ]);
});

test('two projects that swap folders swap nothing else', async () => {
  const { box, at, repository, remember, names } = await machine();
  const [one, two, spare] = [repository('one'), at('two'), join(box.root, 'spare')];
  await remember(one, 'first');
  await remember(two, 'second');
  renameSync(one, spare);
  renameSync(two, one);
  renameSync(spare, two);
  expect([await names(one), await names(two)]).toEqual([['second'], ['first']]);
});

test('a folder that leaves a link behind has moved', async () => {
  const { box, remember, names } = await machine();
  await remember(box.project, 'kept');
  renameSync(box.project, join(box.root, 'archive'));
  symlinkSync('archive', box.project);
  expect(await names(box.project)).toEqual(['kept']);
});

test('a repository with no remote that comes back from a backup, or goes to another disk, keeps its memory', async () => {
  const { box, repository, remember, names, call } = await machine();
  const [app, backup] = [repository('app'), join(box.root, 'backup')];
  const copy = (from, to) => cpSync(from, to, { recursive: true, preserveTimestamps: true });
  await call(app, 'projects/on');
  await remember(app, 'kept');
  copy(app, backup);
  expect(await names(backup)).toEqual([]);
  rmSync(app, { recursive: true });
  copy(backup, app);
  expect(await call(app, 'sidecar/status')).toMatchObject({ on: true, notes: 1 });
  rmSync(app, { recursive: true });
  expect(await names(backup)).toEqual(['kept']);
});

test('status, doctor and set-up name the project that a replaced folder had, and linking brings it back', async () => {
  const { box, at, remember, names } = await machine();
  await remember(box.project, 'kept');
  rmSync(box.project, { recursive: true });
  at('shop');
  expect(await names(box.project)).toEqual([]);
  for (const args of [['status'], ['doctor'], ['setup', '--dry-run']]) {
    const { stdout, stderr } = await box.run(args);
    expect(stdout + stderr).toMatch(/not the folder that the project shop had.*"waymark project link shop"/);
  }
  await box.data(['project', 'link', 'shop']);
  expect((await box.data(['status'])).attention).toEqual([]);
  expect(await names(box.project)).toEqual(['kept']);
});

test.each(['store/.bare', 'store.git'])('the worktrees of the bare clone %s are named after it', async (bare) => {
  const { box, at, repository, call } = await machine();
  box.git(box.root, 'clone', '--bare', repository('upstream'), bare);
  box.git(at(bare), 'worktree', 'add', join(box.root, 'store/main'), 'main');
  expect((await call(at('store/main'), 'projects/on')).project.name).toBe('store');
});

test.each([
  [
    'https://north@dev.azure.com/north/Mail%20Room/_git/api',
    'git@ssh.dev.azure.com:v3/north/Mail%20Room/api',
    'north@vs-ssh.visualstudio.com:v3/north/Mail Room/api',
    'https://north.visualstudio.com/DefaultCollection/Mail%20Room/_git/api',
  ],
  ['https://dev.azure.com/north/_git/api', 'git@ssh.dev.azure.com:v3/north/api/api'],
  ['https://github.com/north/api', 'ssh://git@ssh.github.com:443/north/api.git'],
  ['https://code.example.com/scm/north/api.git', 'ssh://git@code.example.com:7999/north/api.git'],
])('%s is one remote in all of its forms', (...urls) => {
  expect(new Set(urls.map(normaliseRemote)).size).toBe(1);
});

test("--project takes a project's name over a subfolder of that name, and narrows a setting to it", async () => {
  const { box, at, repository, remember } = await machine();
  await remember(repository('elsewhere/docs'), 'theirs');
  const cwd = repository('web');
  at('web/docs');
  expect(await box.names(['--project', 'docs'], { cwd })).toEqual(['theirs']);
  expect(await box.names(['--project', './docs'], { cwd })).toEqual([]);
  await box.data(['config', 'set', 'walk.tools', 'Bash', '--project', 'docs'], { cwd });
  expect((await box.data(['config', 'get', 'walk.tools'], { cwd })).value).toEqual([]);
});

test('user scope is recalled in every project, and listed in none', async () => {
  const { box, at, names, call } = await machine();
  await box.data(['remember', 'commit-style', 'Write commit messages in the imperative.', '--scope', 'user']);
  expect(await names(box.project)).toEqual([]);
  const { results } = await call(at('elsewhere'), 'recall/inject', {
    queries: ['How should I write commit messages?'],
  });
  expect(results[0].notes).toMatchObject([{ name: 'commit-style', scope: 'user' }]);
  expect((await box.data(['project', 'list'])).projects).toEqual([]);
});

test.each([
  'git@git.example.com:Team/api.git',
  'ssh://git@git.example.com:2222/team/api.git/',
  'https://user:p@ss@git.example.com/team/api',
  'git.example.com:/team/api',
])('%s is the same remote as the others', (url) => {
  expect(normaliseRemote(url)).toBe('git.example.com/team/api');
});
