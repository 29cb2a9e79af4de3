import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Branches } from '../../sidecar/projects/branches';
import { plain } from '../support/conversations';
import { waymark } from '../support/waymark';

test('a run takes a file as it is when the run starts, whatever its plan read', async () => {
  const box = waymark();
  for (const name of ['a', 'b', 'd']) box.write(`talks/${name}.jsonl`, plain([`About ${name}`, 'Yes.']));
  box.write('talks/c.jsonl', 'not a transcript\n');
  await box.data(['on']);
  await box.data(['seat', 'primary', 'builtin']);
  const { call } = await box.window();
  const folder = join(box.root, 'talks');
  await box.data(['ingest', folder, '--dry-run']);
  expect((await call('history/list')).conversations).toEqual([]);

  box.write('talks/b.jsonl', plain(['About b, and the narwhal', 'Yes.']));
  expect(await box.data(['ingest', folder])).toMatchObject({
    ingested: 3,
    warnings: [expect.stringContaining('c.jsonl')],
  });
  await box.stop();
  expect((await box.data(['history', 'search', 'narwhal'])).conversations).toHaveLength(1);
  expect((await box.data(['run', 'status'])).tally).toMatchObject({ ingested: 3, owed: 0 });
});

test('which files have changed since a date has the same answer, however often it is asked', async () => {
  const box = waymark();
  const commit = (date, files) => {
    for (const file of files) box.write(join(box.project, file), date);
    box.git(box.project, 'add', '-A');
    const env = { ...box.env, GIT_COMMITTER_DATE: `${date}T12:00:00Z` };
    execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', 'commit', '-m', date], {
      cwd: box.project,
      env,
    });
  };
  const files = ['old.ts', 'src/é b.ts', 'late.ts', 'added.ts'];
  box.git(box.project, 'init');
  commit('2025-01-01', files.slice(0, 3));
  commit('2025-02-01', ['old.ts', 'late.ts']);
  commit('2025-04-01', files.slice(1));
  const gitDir = join(box.project, '.git');
  const branches = new Branches({ root: box.project, gitDir, commonDir: gitDir });
  const changedSince = async (date) => [...(await branches.changedSince(new Date(date), files))].filter(Boolean).sort();
  for (let round = 0; round < 2; round++) {
    expect(await changedSince('2025-03-01')).toEqual(['late.ts', 'src/é b.ts']);
    expect(await changedSince('2025-01-15')).toEqual(['late.ts', 'old.ts', 'src/é b.ts']);
  }
  commit('2025-05-01', ['added.ts']);
  expect(await changedSince('2025-04-15')).toEqual(['added.ts']);
});
