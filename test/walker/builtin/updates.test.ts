import { describe, expect, test } from 'vitest';
import { CHANGES, changeMadeBy } from '../../../sidecar/walker/builtin/later-words';
import { remarksOf } from '../../../sidecar/walker/builtin/read-turn';
import { notesFrom, person, openMemory, talk } from './memory';

const inTurn = (...rules) => notesFrom(...rules.map((rule) => talk(rule, 'OK.')));

describe('a later rule on the same subject takes over the note', () => {
  test.each([
    ['We use Postgres 15.', 'We moved to Postgres 16.'],
    ['We use Postgres 15 for the main store.', 'We upgraded to Postgres 16.'],
    ['Use npm.', 'Use pnpm, not npm.'],
    ['Always use Jest for tests.', 'We switched from Jest to Vitest.'],
    ['Always indent with tabs.', 'Always indent with spaces.'],
    ['Use camelCase for column names.', 'Use snake_case for column names.'],
    ['Always write docstrings.', 'Never write docstrings.'],
    ['Never use npm publish in this repo.', 'Use npm publish from now on, not bun publish.'],
    ['Never use default exports.', 'Always use default exports, not named ones.'],
    ['We target Node 18.', 'We upgraded to Node 22.'],
    ['Always keep lines under 80 characters.', 'Always keep lines under 120 characters.'],
  ])('%s → %s', async (earlier, later) => {
    const [{ name }] = await inTurn(earlier);
    expect(await inTurn(earlier, later)).toMatchObject([{ name, body: later }]);
    expect(await notesFrom(talk(earlier, 'OK.', later, 'OK.'))).toMatchObject([{ name, body: later }]);
  });
});

describe('rules on different subjects both stand', () => {
  test.each([
    ['Use camelCase for function names.', 'Use snake_case for variable names.'],
    ["Always import the 'logging' module.", "Always import the 'typing' module."],
    ['We use Postgres for orders.', 'We use SQLite for tests.'],
    ['We use Postgres 16.', 'Never mock Postgres in integration tests.'],
    ['Use pnpm as the package manager.', 'Never use yarn.'],
    ['Always run the tests before pushing.', 'Always run the linter before pushing.'],
    ['Always add docstrings to functions.', 'Never add docstrings to tests.'],
    ['Always run `bun verify` before you push.', 'Use npm publish from now on, not bun publish.'],
    ['Always run `pnpm lint` before a commit.', 'Never run `pnpm dedupe`.'],
    ['We use Redis.', 'We use Terraform.'],
    ['Never log passwords.', 'Never log request bodies.'],
    ['We use React 18.', 'We use TypeScript 5.'],
  ])('%s + %s', async (first, second) => {
    expect((await inTurn(first, second)).map((note) => note.body)).toEqual([first, second]);
  });
});

test.each(CHANGES)('the change $name has its example', ({ name, example: [earlier, later], effect }) => {
  expect(changeMadeBy(remarksOf([person(later)])[0])(earlier)).toEqual({ name, effect });
});

const ZOD = 'Always use zod for request validation.';
const EXPORTS = 'Never use default exports.';
const CHANGELOG = 'Always add a changelog entry.';

test.each([
  [ZOD, 'forget the zod rule, thats outdated'],
  [ZOD, "we're dropping zod, too slow on cold start. valibot from now on"],
  [ZOD, 'valibot is what we use these days'],
  [ZOD, 'we ripped out zod last week when the bundle got too large for the edge runtime'],
  [ZOD, 'no more zod'],
  [ZOD, 'zod is out'],
  [ZOD, "I don't like zod"],
  [ZOD, 'ignore what I said about validation'],
  [ZOD, 'validate requests by hand, with plain type guards'],
  [ZOD, 'can we stop using zod?'],
  [ZOD, 'ya no usamos zod'],
  [ZOD, 'zodはやめて'],
  [ZOD, 'replace zod with superstruct everywhere'],
  [ZOD, 'remove zod'],
  [ZOD, "let's go with typebox for request validation"],
  [ZOD, 'The team voted against zod yesterday.'],
  [EXPORTS, 'default exports are fine now'],
  [EXPORTS, 'you can use default exports again'],
  [EXPORTS, 'use default exports for pages'],
  [EXPORTS, 'I changed my mind about default exports'],
  [EXPORTS, 'the ban on default exports is over'],
  [EXPORTS, 'Actually I prefer default exports.'],
  [CHANGELOG, "don't bother with the changelog"],
  [CHANGELOG, 'skip changelog entries, the release bot writes them'],
  [CHANGELOG, "we don't keep a changelog"],
  [CHANGELOG, 'leave the changelog alone'],
  [CHANGELOG, 'changelog entries are only for user-facing changes'],
  ['Always use single quotes.', 'Always use double quotes.'],
  ['Always use single quotes.', 'double quotes please'],
  ['Always indent with tabs.', 'go back to spaces'],
  ['Always indent with 2 spaces, except in Makefiles.', 'Always indent with 4 spaces.'],
  ['Always use axios for HTTP calls.', 'Use ky instead of axios for HTTP calls.'],
  ['Always run the profiler before a release.', 'Never run the profiler.'],
  ['Always write commit messages in English.', 'commit messages in German from now on'],
  ['Always keep lines under 80 characters.', 'lines can be up to 120 characters'],
  ['Always squash commits when merging.', 'One exception: release commits are merged unsquashed.'],
  ['We use Sentry for error tracking.', 'We use Rollbar for error tracking now.'],
  ['We deploy to Heroku.', 'We deploy to Render now.'],
  ['We use Postgres 15.', 'the database is MySQL 8 since March'],
  ['The fixtures live in test/data.', 'I moved the fixtures to spec/support'],
  ["We don't push to main.", 'pushing to main is ok for docs'],
  ['Use pnpm, not npm.', 'from now on use npm, not pnpm'],
  ['Use pnpm, not npm.', 'npm is fine'],
  ['Always run `npm ci` before a build.', 'From now on, always run `pnpm install`.'],
  ['Always run `bun verify` before you push.', "don't bother with `bun verify`"],
  ['Always run `bun verify` before you push.', 'we moved off bun, so run `pnpm check`'],
])('%j is not given alone after %j', async (earlier, later) => {
  expect(await inTurn(earlier)).toMatchObject([{ body: earlier }]);
  const start = earlier.slice(0, 20);
  for (const { body, description } of await inTurn(earlier, later)) {
    expect(body).not.toBe(earlier);
    if (body.startsWith(earlier))
      expect(description).toMatch(new RegExp(`^${start}.* Later: ".*${later.slice(-12, -1)}`, 'i'));
  }
});

test.each([
  [ZOD, 'add a zod schema for the signup request'],
  [ZOD, 'why does zod reject this date?'],
  [ZOD, "don't forget to validate the request"],
  [ZOD, 'request validation is not working on the upload route'],
  [EXPORTS, 'remove the default export from cart.ts'],
  [EXPORTS, 'now export the report as CSV'],
  [CHANGELOG, 'add a changelog entry for the fix'],
  [CHANGELOG, 'ok now add a retry'],
  ['We use Postgres 15.', 'drop the old sessions table in Postgres'],
  ['We use Postgres 15.', 'write a Postgres migration for the new column'],
  ['Use pnpm, not npm.', 'switch the last package to pnpm'],
  ['Always run the tests before pushing.', 'run the tests again'],
  ['Always run the tests before pushing.', 'the tests are fine now'],
])('%j stands after %j', async (earlier, later) => {
  expect(await inTurn(earlier, later)).toMatchObject([{ body: earlier }]);
});

test('a narrower order goes with the ban, and does not erase it', async () => {
  expect(await inTurn('Never add comments.', 'Always add comments in migrations.')).toMatchObject([
    { body: expect.stringMatching(/^Never add comments\..*in migrations/) },
    { body: 'Always add comments in migrations.' },
  ]);
});

test('saying a rule again clears the words that questioned it', async () => {
  expect(await inTurn(ZOD, 'zod was a mistake', ZOD)).toMatchObject([{ body: ZOD, description: ZOD }]);
});

test('the backslash that breaks a line in a terminal is no part of a rule, but a path keeps its own', async () => {
  const notes = await inTurn('Always use Biome.\\\nNever commit the dist folder\\\nAlways write logs to D:\\logs\\');
  expect(notes.map(({ body }) => body).sort()).toEqual([
    'Always use Biome.',
    'Always write logs to D:\\logs\\.',
    'Never commit the dist folder.',
  ]);
});

test('a bare repeat leaves the fuller note alone', async () => {
  const fuller = 'Always use pnpm because the lockfile is shared.';
  expect(await inTurn(fuller, 'Use pnpm.')).toMatchObject([{ body: fuller }]);
});

test('words with no subject question the rule just before them', async () => {
  expect(await notesFrom(talk(CHANGELOG, 'OK.', "Hmm. No, don't do that."))).toMatchObject([
    { body: expect.stringContaining(`"No, don't do that."`) },
  ]);
});

test('"scratch that" retires the rule of the turn before', async () => {
  const memory = openMemory();
  await memory.live(talk('Always pin dependency versions.', 'Will do.', 'Actually, scratch that.', 'OK.'));
  expect(memory.bodies()).toEqual([]);
});

test('a note is named for its subject', async () => {
  const notes = await inTurn('Use pnpm, not npm.', 'Always sign commits.');
  expect(notes.map((note) => note.name)).toEqual(['package-manager', 'sign-commits']);
});

test('a name that another subject holds is not reused', async () => {
  const memory = openMemory();
  const carve = { name: 'package-manager', body: 'Releases are signed off by the platform team.' };
  memory.notes.set(carve.name, { ...carve, description: '', kind: 'fact', author: 'user', date: '' });
  await memory.ingest(talk('Use pnpm.'));
  expect(memory.bodies()).toEqual([carve.body, 'Use pnpm.']);
});
