import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { contradicts, positionOf } from '../../sidecar/notes/contradiction';
import { Forgotten } from '../../sidecar/notes/forgotten';
import { makesRedundant } from '../../sidecar/notes/repeats';
import { sketchOf } from '../../sidecar/notes/sketch';
import { addTombstone, mergeTombstone, nameHash } from '../../sidecar/notes/tombstones';
import { MEMORY_FORMAT } from '../../sidecar/store/memory-format';
import { openStore } from '../../sidecar/store/open';
import { scratchFolder } from '../support/scratch';

/** A tombstone of 0.1.0 has the MinHash alone. */
async function forgetting(body, format = 2) {
  const store = await openStore(join(scratchFolder(), 'store.sqlite'), MEMORY_FORMAT, {});
  onTestFinished(() => store.close());
  const sketches = [sketchOf(body).minHash.toString('base64')];
  if (format === 1) mergeTombstone(store, nameHash('subject'), { id: 'gone', sketches, messages: [] });
  else addTombstone(store, 'gone', 'subject', [body], []);
  return new Forgotten(store);
}

const LONG =
  'During local development the billing API server listens behind the reverse proxy, over plain HTTP, on port';

test.each([1, 2])('a tombstone of format %i bars its statement, and no other on the subject', async (format) => {
  for (const [forgot, barred, free] of [
    ['We use Postgres 15.', 'we use postgres 15', ['We moved to MySQL 8.', 'We use Postgres 16.', 'Postgres is slow.']],
    [`${LONG} 8000.`, `${LONG} 8000, always.`, [`${LONG} 9000.`]],
    ['Releases go out on Tuesdays.', 'On Tuesdays releases go out.', ['Releases go out on Fridays.']],
    ['发布日是星期二。', '发布日是星期二', ['数据库改用别的了。']],
  ]) {
    const forgotten = await forgetting(forgot, format);
    const verdicts = [barred, ...free].map((body) => [body, forgotten.includes({ name: 'subject', body })]);
    expect(verdicts).toEqual([[barred, true], ...free.map((body) => [body, false])]);
    expect(forgotten.hideIn(`Hello.\nListen: ${forgot}`, [])).toBe('Hello.\n[forgotten]');
  }
});

test.each([
  ['Use pnpm, not npm.', 'Use npm, not pnpm.'],
  ['Commit the lockfile.', "Don't commit the lockfile."],
  ['Run the linter before the tests.', 'Run the linter after the tests.'],
  ['We use Postgres 15.', 'We no longer use Postgres 15.'],
  ['We deploy on Tuesdays.', 'We deploy on Tuesdays and Thursdays.'],
  ['Tests need Docker.', 'Integration tests need Docker.'],
])('forgetting "%s" does not bar "%s"', async (forgot, body) => {
  expect((await forgetting(forgot)).includes({ name: 'subject', body })).toBe(false);
});

test('each sentence of a longer note is hidden, and talk of its subject is not', async () => {
  const forgotten = await forgetting('The Lisbon office closes in March. Its staff move to the Porto warehouse.');
  expect(forgotten.hideIn('So the Lisbon office closes in March. Is the Lisbon office open?', [])).toBe(
    '[forgotten] Is the Lisbon office open?',
  );
});

test.each([
  ['This project uses npm, not pnpm.', 'From now on use npm instead of pnpm.', true],
  ['The user prefers tabs in Makefiles.', 'Always use tabs in Makefiles.', true],
  ['Order ids are UUIDs.', 'User ids are UUIDs.', false],
  ['Use npm, not pnpm.', 'Use pnpm, not npm.', false],
  ['Logs go to stderr.', 'Logs go to stderr as JSON.', false],
  ['Deploy the site to staging with the blue script.', 'Deploy the site to staging with the green script.', false],
])('"%s" makes "%s" redundant: %s', (kept, dropped, expected) => {
  expect(makesRedundant(kept, dropped)).toBe(expected);
});

test.each([
  ['Run `pnpm install` first.', 'from now on use npm not pnpm', true],
  ['Run `pnpm install` first.', 'We switched to yarn.', true],
  ['Run `pnpm install` first.', 'Use npm.', true],
  ['Dates are formatted with moment.', "Don't use moment.", true],
  ['Dates are formatted with moment.', 'moment is deprecated here.', true],
  ['Errors are reported to rollbar.', 'We migrated from rollbar to sentry.', true],
  ['Parsing is done by date-utils.', 'Use date-fns instead of date-utils.', true],
  ['Never squash commits.', 'Squash commits when merging.', true],
  ['The API listens on port 8000.', 'The API port is 9000.', true],
  ['We deploy on Tuesdays.', 'We deploy on Fridays.', true],
  ['The logo is teal.', 'The logo is now red.', true],
  ['The default branch is master.', 'The default branch is main.', true],
  ['Packages are published with bun.', 'Use npm publish from now on.', true],
  ['Always run `bun verify` before you push.', 'Use npm publish from now on, not bun publish.', false],
  ['Run `pnpm install` first.', 'Use pnpm, not npm.', false],
  ['Orders are stored in Postgres.', 'The mobile client caches drafts in SQLite.', false],
  ['The staging server listens on port 8000.', 'The production server listens on port 443.', false],
  ['The server listens on port 8080.', 'The admin server listens on port 9090.', false],
  [
    'Reports are saved as PDF files in the archive.',
    'Receipts are sent by mail, since no PDF reader is on the tills.',
    false,
  ],
  ['We use Postgres.', 'Never run migrations on Postgres by hand.', false],
  ['Commit messages are imperative.', "Don't commit the lockfile.", false],
  ['We use Postgres 15.', 'Postgres 15 needs PostGIS.', false],
])('"%s" is contradicted by "%s": %s', (earlier, later, expected) => {
  expect(contradicts(positionOf(later), positionOf(earlier))).toBe(expected);
});
