import { describe, expect, test } from 'vitest';
import { notesFrom, openMemory, talk } from './memory';

const inTurn = (...rules) => notesFrom(...rules.map((rule) => talk(rule, 'OK.')));

describe('a later rule on the same subject takes over the note', () => {
  test.each([
    ['We use Postgres 15.', 'We moved to Postgres 16.'],
    ['We use Postgres 15 for the main store.', 'We upgraded to Postgres 16.'],
    ['Use npm.', 'Use pnpm, not npm.'],
    ['Always use Jest for tests.', 'We switched from Jest to Vitest.'],
    ['Always use axios for HTTP calls.', 'Use ky instead of axios for HTTP calls.'],
    ['Always indent with tabs.', 'Always indent with spaces.'],
    ['Use camelCase for column names.', 'Use snake_case for column names.'],
    ["Start all table names with 'app_'.", "Always use 'core_' as the prefix for tables."],
    ['The request timeout is 30 seconds.', 'The request timeout is now 45 seconds.'],
    ['Always write docstrings.', 'Never write docstrings.'],
    ['Never use a virtualenv.', 'Always use a virtual environment when starting a project.'],
    ['Avoid type hints in your Python code.', 'Always add type hints.'],
    ['Always run the profiler before a release.', 'Never run the profiler.'],
    ['We use Sentry for error tracking.', 'We use Rollbar for error tracking now.'],
    ['The API is served on port 8443.', 'The API is now served on port 9443.'],
    ['Login is handled by Keycloak.', 'Login is now handled by Okta.'],
    ['We deploy to Heroku.', 'We deploy to Render now.'],
    ['We target Node 18.', 'We upgraded to Node 22.'],
    ['Always keep lines under 80 characters.', 'Always keep lines under 120 characters.'],
    ['The default branch is master.', 'The default branch is now trunk.'],
    ['Always use single quotes.', 'Always use double quotes.'],
    ['The fixtures live in test/data.', 'The fixtures live in spec/fixtures now.'],
  ])('%s → %s', async (earlier, later) => {
    const [{ name }] = await inTurn(earlier);
    expect(await inTurn(earlier, later)).toMatchObject([{ name, body: later }]);
    expect(await notesFrom(talk(earlier, 'OK.', later, 'OK.'))).toMatchObject([{ name, body: later }]);
  });
});

describe('rules on different subjects both stand', () => {
  test.each([
    ['Use camelCase for function names.', 'Use snake_case for variable names.'],
    ["Start all function names with 'do_'.", "End all function names with '_fn'."],
    ["Start all function names with 'do_'.", "Start all function parameter names with 'in_'."],
    ["Always import the 'logging' module.", "Always import the 'typing' module."],
    ['We use Postgres for orders.', 'We use SQLite for tests.'],
    ['We use Postgres 16.', 'Never mock Postgres in integration tests.'],
    ['Use pnpm as the package manager.', 'Never use yarn.'],
    ['The request timeout is 30 seconds.', 'The upload timeout is 300 seconds.'],
    ['Always run the tests before pushing.', 'Always run the linter before pushing.'],
    ['Always add docstrings to functions.', 'Never add docstrings to tests.'],
    ['Login is handled by Keycloak.', 'Billing is handled by Stripe.'],
    ['We use Redis.', 'We use Terraform.'],
    ['Never log passwords.', 'Never log request bodies.'],
    ['We use React 18.', 'We use TypeScript 5.'],
  ])('%s + %s', async (first, second) => {
    expect((await inTurn(first, second)).map((note) => note.body)).toEqual([first, second]);
  });
});

describe('a change to part of a rule', () => {
  test('keeps the other part', async () => {
    const notes = await inTurn(
      'The upload limit is 10 MB and the retention period is 30 days.',
      'The upload limit is now 25 MB.',
    );
    expect(notes).toHaveLength(1);
    expect(notes[0].body).toMatch(/25 MB.*30 days/);
    expect(notes[0].body).not.toContain('10 MB');
  });

  test('keeps an exception', async () => {
    const notes = await inTurn('Always indent with 2 spaces, except in Makefiles.', 'Always indent with 4 spaces.');
    expect(notes).toMatchObject([{ body: 'Always indent with 4 spaces. Except in Makefiles.' }]);
  });

  test('adds a later exception to its rule', async () => {
    const notes = await inTurn(
      'Always squash commits when merging.',
      'One exception: release commits are merged unsquashed.',
    );
    expect(notes).toHaveLength(1);
    expect(notes[0].body).toMatch(/^Always squash.*release commits/);
  });
});

test('a bare repeat leaves the fuller note alone', async () => {
  const memory = openMemory();
  await memory.ingest(talk('Always use pnpm because the lockfile is shared.'));
  expect(await memory.ingest(talk('Use pnpm.'))).toEqual({ kind: 'notes', notes: [], retire: [] });
});

test('"scratch that" retires the rule of the turn before', async () => {
  const memory = openMemory();
  await memory.live(talk('Always pin dependency versions.', 'Will do.', 'Actually, scratch that.', 'OK.'));
  expect(memory.bodies()).toEqual([]);
});

test('a note is named for its subject', async () => {
  const notes = await inTurn(
    'Use pnpm, not npm.',
    "Start all table names with 'app_'.",
    'The request timeout is 30 seconds.',
  );
  expect(notes.map((note) => note.name)).toEqual(['package-manager', 'table-name-prefix', 'request-timeout']);
});

test('a name that another subject holds is not reused', async () => {
  const memory = openMemory();
  const carve = { name: 'package-manager', body: 'Releases are signed off by the platform team.' };
  memory.notes.set(carve.name, { ...carve, description: '', kind: 'fact', author: 'user', date: '' });
  await memory.ingest(talk('Use pnpm.'));
  expect(memory.bodies()).toEqual([carve.body, 'Use pnpm as the package manager.']);
});
