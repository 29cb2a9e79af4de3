import { expect, test } from 'vitest';
import { waymark } from '../support/waymark';

test('a failure about a note names the command that helps', async () => {
  const box = waymark();
  await box.data(['remember', 'only', 'One version.']);
  expect((await box.run(['show', 'missing'])).stderr).toContain('"waymark list"');
  expect((await box.run(['undo', 'only'])).stderr).toContain('"waymark forget only"');
  const { call } = await box.window();
  expect((await call('library/act', { action: 'undo', names: ['only'] })).refused).toMatchObject([
    { name: 'only', fix: { action: 'forget-note', note: 'only' } },
  ]);
});
