import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hanging, withBacklog } from '../runs/backlog';
import { plain } from '../support/conversations';
import { dictated, withModel } from '../support/distilling';

const WAYS_IN = {
  extract: (path) => ['extract', '--input', path],
  'extract into a store file': (path) => ['extract', '--input', path, '--db', 'other.db'],
  ingest: () => ['ingest'],
  'ingest into a store file': (path) => ['ingest', path, '--db', 'other.db'],
};

describe.each(Object.entries(WAYS_IN))('%s', (_, command) => {
  test.each([
    ['memory is turned off', () => ['off']],
    ['the conversation is made private', (id) => ['history', 'private', id]],
  ])('sends nothing more once %s', async (_, revoke) => {
    const { box, model, sessions } = await withBacklog(1, {
      steps: [{ status: 429, headers: { 'retry-after': '50' } }, dictated],
    });
    const { done } = box.start(command(sessions[0].path));
    await expect.poll(() => model.requests).toHaveLength(1);
    await box.data(revoke(sessions[0].id));
    await done;
    await box.run(command(sessions[0].path));
    expect(model.requests).toHaveLength(1);
  });
});

test('a private conversation stays private in another project', async () => {
  const { box, sessions } = await withBacklog(1);
  await box.data(['history', 'private', sessions[0].id]);
  expect(await box.error(['extract', '--input', sessions[0].path], { cwd: box.user })).toMatchObject({
    code: 'private-conversation',
  });
});

test('undated turns that may have been said while memory was off are not walked live', async () => {
  const { box, call, model } = await withModel();
  const wake = (texts) =>
    call('walk/wake', { input: { path: box.write('talk.jsonl', plain(texts.flatMap((text) => [text, 'Yes.']))) } });
  await wake(['Said first.']);
  await expect.poll(async () => (await call('sidecar/status')).owed).toBe(0);
  await box.data(['off']);
  await box.data(['on']);
  await wake(['Said first.', 'Said while off.', 'Said after.']);
  await expect.poll(() => model.requests[1]?.user.match(/Said \w+/g)).toEqual(['Said after']);
});

test('a run ends when its distiller loses the seat, and is not resumed on it', async () => {
  const { box, call, model, state, taken } = await withBacklog(3, { steps: [hanging] });
  await call('run/start');
  await expect.poll(model.hanging).toBe(1);
  await box.data(['seat', 'primary', 'builtin']);
  model.release();
  await expect.poll(state).toMatchObject({ status: 'stopped', cause: { code: 'no-seat' }, tally: { ingested: 1 } });
  expect(await box.data(['run', 'resume'])).toMatchObject({ outcome: 'complete', calls: 1 });
  expect(taken()).toEqual([1]);
});

test('a failed extract says what it was billed', async () => {
  const { extract } = await withModel({ steps: ['Not JSON.'] });
  await expect(extract(plain(['A turn.']))).rejects.toThrow(/Billed so far: \$0\.0004/);
});

test('a pipe is refused where it cannot be read twice, and never holds the sidecar', async () => {
  const { box, call } = await withModel();
  const pipe = join(box.root, 'pipe.jsonl');
  execFileSync('mkfifo', [pipe]);
  for (const path of [pipe, '-', '/dev/stdin']) expect(await box.error(['ingest', path])).toMatchObject({ exit: 2 });
  await expect(call('run/start', { paths: [pipe] })).rejects.toThrow('not an ordinary file');
});
