import { describe, expect, test } from 'vitest';
import { assistant, edited, notesFrom, person, ran, talk } from './memory';

const bodiesOf = async (conversation) => (await notesFrom(conversation)).map((note) => note.body);
const bodiesFrom = (...texts) => bodiesOf(talk(...texts));

describe('plain statements', () => {
  test.each([
    'Login is handled by Keycloak.',
    'The kiosk talks to the backend over gRPC.',
    'Order ids are ULIDs.',
    'Prices are integers in cents, not floats.',
    'Customer data stays in Frankfurt.',
    'The warehouse is Snowflake.',
    'The billing code was moved out to the acme/ledger repo.',
    'Only admins can close an account.',
    'When two records conflict, the one with the newer updated_at wins.',
    'Since we have a queue now, the upload handler should enqueue the job and not process it inline.',
  ])('keeps %s', async (said) => {
    expect(await bodiesFrom(said, 'OK.')).toEqual([said]);
  });

  test.each([
    'The login page goes to a 404.',
    'The memory usage goes to 4 GB after an hour.',
    'The Save button does nothing.',
    'The export loses the last row in Excel.',
    'The next step is the Stripe integration.',
    'The version is 1.2.3, bump it.',
    'parseDate accepts a string. Make it accept a Date too.',
    'I need a CLI tool. The tool reads from stdin and supports JSON.',
    'Heads up, I will be away tomorrow.',
    'Pretend you run a shop. Never use the real API.',
  ])('drops %s', async (said) => {
    expect(await bodiesFrom(said, 'OK.')).toEqual([]);
  });

  test.each([
    ['Remember that the partner feed arrives gzipped.', 'The partner feed arrives gzipped.'],
    ['Please remember: the build fails on ARM.', 'The build fails on ARM.'],
  ])('needs no other sign than %j', async (said, body) => {
    expect(await bodiesFrom(said, 'OK.')).toEqual([body]);
  });

  test('a description counts if the assistant takes note of it, and not if it sets to work', async () => {
    const said = 'The scheduler wakes tenants alphabetically.';
    expect(await bodiesFrom(said, 'Good to know.')).toEqual([said]);
    expect(await bodiesOf([person(said), edited('wake.py'), assistant('Noted, and changed.')])).toEqual([]);
  });
});

describe('said in passing', () => {
  test.each([
    ['Add a date picker, but keep the bundle free of jQuery.', 'Keep the bundle free of jQuery.'],
    ['Could you split lib/walk.sh while keeping it POSIX compliant?', 'Keep lib/walk.sh POSIX compliant.'],
    ['Sure, and make it cross-platform.', 'The project must be cross-platform.'],
    ['Rework the installer. It has to run on FreeBSD.', 'The installer has to run on FreeBSD.'],
    ['Use somebody else as reviewer, and keep in mind that CI runs on ARM.', 'CI runs on ARM.'],
  ])('%s', async (said, body) => {
    expect(await bodiesFrom(said, 'OK.')).toEqual([body]);
  });

  test.each([
    'Keep it simple.',
    'Can you make it idempotent?',
    "Don't make it cross-platform, nobody needs that.",
    'The header should be sticky instead of fixed because it overlaps.',
    'Use a word like "detach" or something on the button, so people know what the `unlink` call does.',
  ])('drops %s', async (said) => {
    expect(await bodiesFrom(said, 'OK.')).toEqual([]);
  });

  test('an objection that explains the system', async () => {
    const objection = 'The idea is fine, but each `spoold` instance can be restarted without warning.';
    expect(await bodiesFrom('Plan the spool.', 'I would hold the state in memory.', objection, 'I see.')).toEqual([
      'Each `spoold` instance can be restarted without warning.',
    ]);
  });

  test('a correction in two sentences', async () => {
    expect(await bodiesFrom("No, the scheduler doesn't poll. It is woken by a trigger.", 'I see.')).toEqual([
      "The scheduler doesn't poll. It is woken by a trigger.",
    ]);
  });

  test('a ranking names the file that it went into', async () => {
    const said = 'Pick the mirror with the shortest path first, then the newest if two tie.';
    expect(await bodiesOf([person(said), edited('/srv/app/mirrors.py')])).toEqual([
      'Pick the mirror with the shortest path first, then the newest if two tie (in `mirrors.py`).',
    ]);
  });
});

describe('a choice that is only a name', () => {
  test('gets its role and its reason', async () => {
    const offer = 'Mocha or Vitest would do. I lean to Vitest because it reads the same config as the build.';
    expect(await bodiesFrom('What should we test with?', offer, "let's do vitest")).toEqual([
      'Use Vitest as the test runner, because it reads the same config as the build.',
    ]);
  });

  test('gets what it replaced', async () => {
    expect(await bodiesFrom("Let's migrate to Temporal.", 'Dates now use Temporal instead of Moment.')).toEqual([
      'Use Temporal instead of Moment.',
    ]);
  });

  test('overturns the choice of the turn before', async () => {
    expect(
      await bodiesFrom("Let's go with Express for the server because we know it.", 'OK.', 'Actually, switch to Hono.'),
    ).toEqual(['Use Hono for the server instead of Express.']);
  });
});

test('where a part that was split out now lives', async () => {
  const report = assistant('Created the new charts repository at https://git.example/acme/charts with a README.');
  expect(await bodiesOf([person('Split the charts out.'), ran('git push'), report])).toEqual([
    'The charts repository is at https://git.example/acme/charts.',
  ]);
  expect(await bodiesOf([person('Split the charts out.'), ran('git push', false), report])).toEqual([]);
});
