import { expect, test } from 'vitest';
import { claudeSession, plain } from '../support/conversations';
import { filesHolding } from '../support/files';
import { waymark } from '../support/waymark';

const QUESTION = ['inject', '--query', 'Which Postgres database version do we use?'];

test('nothing is read or stored before consent', async () => {
  const box = waymark();
  claudeSession(box).turn('We decided to name the service marmalade.');
  await box.data(['seat', 'primary', 'builtin']);
  for (const command of [['status'], ['doctor'], ['history', 'list'], QUESTION]) await box.data(command);
  expect(await box.error(['ingest'])).toMatchObject({
    exit: 1,
    code: 'memory-off',
    message: expect.stringContaining('waymark on'),
  });
  expect(filesHolding(box.home, 'marmalade')).toEqual([]);
  expect(filesHolding(box.home, box.project)).toEqual([]);

  await box.data(['on']);
  expect(filesHolding(box.home, 'marmalade')).not.toEqual([]);
});

test.each([[['off']], [['off', '--all']]])(
  'explicit acts work on a fresh home, and hold back after %s',
  async (off) => {
    const box = waymark();
    const extract = [
      'extract',
      '--input',
      box.write('talk.jsonl', plain(['We decided to use Postgres 16 for the database.'])),
    ];
    expect(await box.data(extract)).toMatchObject({ ingested: 1, created: 1 });
    expect((await box.run(QUESTION)).stdout).toContain('Postgres 16');

    await box.data(off);
    expect(await box.run(QUESTION)).toMatchObject({ code: 0, stdout: '' });
    expect(await box.data(QUESTION)).toMatchObject({ outcome: 'off' });
    expect(await box.error(extract)).toMatchObject({ exit: 1, code: 'memory-off' });
    expect(await box.names()).toHaveLength(1);

    await box.data(['on']);
    expect(await box.data(QUESTION)).toMatchObject({ outcome: 'found' });
  },
);

test('consenting again for one project does not turn the others back on', async () => {
  const box = waymark();
  const other = { cwd: box.write('other/file', '').replace(/.file$/, '') };
  await box.data(['on'], other);
  await box.data(['off', '--all']);
  await box.data(['on']);
  expect(await box.data(['status'], other)).toMatchObject({ on: false, consent: true });
});

test('settings are checked, last across restarts, and can differ for one project', async () => {
  const box = waymark();
  for (const value of ['0', '51', 'often']) {
    expect(await box.error(['config', 'set', 'walk.every', value])).toMatchObject({
      exit: 2,
      message: expect.stringContaining('1 to 50'),
    });
  }
  expect(await box.error(['config', 'get', 'walk.evry'])).toMatchObject({
    exit: 2,
    message: expect.stringContaining('walk.every'),
  });
  expect(await box.error(['config', 'set', 'seat.primary', 'no-such-model'])).toMatchObject({ code: 'not-found' });
  await box.data(['config', 'set', 'walk.every', '5']);
  await box.data(['config', 'set', 'walk.every', '9', '--scope', 'project']);
  expect((await box.data(['config', 'set', 'walk.tools', 'Bash, Edit'])).value).toEqual(['Bash', 'Edit']);
  await box.stop();
  expect((await box.run(['config', 'get', 'walk.every'])).stdout).toBe('9\n');
  expect((await box.run(['config', 'get', 'walk.every'], { cwd: box.user })).stdout).toBe('5\n');
});
