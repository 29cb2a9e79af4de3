import { describe, expect, test } from 'vitest';
import { assistant, edited, notesFrom, openMemory, person, ran } from './memory';

const bodiesAfter = async (...steps) => (await notesFrom([person('Carry on.'), ...steps])).map((note) => note.body);

describe('commands', () => {
  test.each([
    ['npm test', 'Run the tests with `npm test`.'],
    ['cd /home/dev/app && cargo build --release 2>&1', 'Build the project with `cargo build --release`.'],
    ['cd web && pnpm lint', 'Lint the code with `cd web && pnpm lint`.'],
    ['go test ./...', 'Run the tests with `go test ./...`.'],
    ['poetry run pytest tests/test_cart.py::test_total -xvs', 'Run the tests with `poetry run pytest <target>`.'],
    ['npm run test:e2e', 'Run the tests (e2e) with `npm run test:e2e`.'],
    ['npx tsc --noEmit', 'Check types with `npx tsc --noEmit`.'],
    ['./gradlew build', 'Build the project with `./gradlew build`.'],
    ['uv sync', 'Install the dependencies with `uv sync`.'],
    ['pip install -e .', 'Install the project with `pip install -e .`.'],
  ])('keeps %s', async (command, body) => {
    expect(await bodiesAfter(ran(command))).toEqual([body]);
  });

  test.each([
    'ls test',
    'git commit -m "npm test"',
    'test -f a.txt',
    'pytest --version',
    'npm install left-pad',
    'npm test || true',
  ])('drops %s', async (command) => {
    expect(await bodiesAfter(ran(command))).toEqual([]);
  });

  test('drops a command that failed', async () => {
    expect(await bodiesAfter(ran('npm test', false))).toEqual([]);
  });

  test("a piped command needs the assistant's word that it passed", async () => {
    expect(await bodiesAfter(ran('make test | tail'), assistant('Two tests fail.'))).toEqual([]);
    expect(await bodiesAfter(ran('make test | tail'), assistant('All pass.'))).toEqual([
      'Run the tests with `make test`.',
    ]);
  });

  test('a run on one file does not displace the full run, but another full run does', async () => {
    expect(await bodiesAfter(ran('npm test'), ran('npx jest a.test.js'))).toEqual(['Run the tests with `npm test`.']);
    expect(await bodiesAfter(ran('npm test'), ran('pnpm test'))).toEqual(['Run the tests with `pnpm test`.']);
  });

  test.each([
    ['uv run mypy', 'uv run pyright'],
    ['npm test', 'make test'],
    ['npm test', 'npx playwright test'],
  ])('%s and %s keep a note each', async (first, second) => {
    const bodies = await bodiesAfter(ran(first), ran(second));
    expect(bodies).toEqual([expect.stringContaining(first), expect.stringContaining(second)]);
  });

  test('two ways to launch one tool do not take turns', async () => {
    const memory = openMemory();
    await memory.ingest([person('Test it.'), ran('uv run pytest')]);
    for (const command of ['pytest', 'python -m pytest', 'uv run pytest --ff']) {
      expect((await memory.ingest([person('Again.'), ran(command)])).notes).toEqual([]);
    }
  });

  test('two toolchains keep a note each', async () => {
    expect(await bodiesAfter(ran('npm test'), ran('cargo test'), ran('cargo test'))).toHaveLength(2);
  });

  test('keeps a command of the project that succeeded and was explained', async () => {
    const advice = 'Run `bin/reindex --all` to rebuild the search index.';
    expect(await bodiesAfter(ran('bin/reindex --all'), assistant(advice))).toEqual([advice]);
    expect(await bodiesAfter(assistant(advice))).toEqual([]);
  });
});

describe('results', () => {
  const report = person('The export crashes on the last day of the month.');
  const cause = assistant(
    'Found it. The root cause is that `nextDay` adds one to the day without rolling the month over.',
  );
  const fix = [edited('src/dates.ts'), assistant('Fixed by building the date from epoch milliseconds.')];
  const results = async (...messages) => (await notesFrom(messages)).filter((note) => note.kind === 'result');

  test('keeps a cause and its fix once the tests pass', async () => {
    expect(await results(report, cause, ...fix, ran('npm test'))).toMatchObject([
      {
        body: 'Problem: The export crashes on the last day of the month. Cause: `nextDay` adds one to the day without rolling the month over. Fix: Building the date from epoch milliseconds. Verified with `npm test`.',
        files: ['src/dates.ts'],
      },
    ]);
  });

  test('reads a cause and a fix under headings', async () => {
    const summary = assistant(
      '## Root cause\n\nThe S3 client was built before the env file loaded.\n\n## Fix\n\nMoved client creation into `main()`.',
    );
    const [{ body }] = await results(report, edited('job.py'), ran('pytest'), summary);
    expect(body).toMatch(/ Cause: The S3 client .* Fix: Moved client creation/);
  });

  test('follows a fault through several attempts, and is named for it', async () => {
    const attempts = [assistant('Try clearing the cache.'), person('Still crashing.'), cause, ...fix];
    expect(await results(report, ...attempts, person('Great. Now add a footer.'))).toMatchObject([
      {
        name: 'export-crashes-month-fix',
        body: expect.stringMatching(/^Problem: The export.*Accepted without a test run\.$/),
      },
    ]);
  });

  test("takes the person's word as evidence", async () => {
    expect(await results(report, cause, ...fix, person('That fixed it, thanks.'))).toMatchObject([{ turns: [1, 2] }]);
  });

  test.each([
    ['the tests passed but the fault remains', [report, cause, ...fix, ran('npm test'), person('It still crashes.')]],
    ['no check ran', [report, cause, ...fix]],
    ['the check failed', [report, cause, ...fix, ran('npm test', false)]],
    ['the check came before the edit', [report, cause, ran('npm test'), ...fix]],
    ['the person says it is still broken', [report, cause, ...fix, person('It works locally but still crashes.')]],
    [
      'the cause is a guess',
      [report, assistant('The problem is probably the `nextDay` month rollover code.'), ...fix, ran('npm test')],
    ],
  ])('keeps nothing when %s', async (_, messages) => {
    expect(await results(...messages)).toEqual([]);
  });
});

describe('designs', () => {
  const request = person('Add rate limiting to the API.');
  const work = [edited('src/limit.ts'), ran('npm test')];
  const summary = assistant(`I've implemented rate limiting with a token bucket per API key.

- Each key gets 100 requests per minute
- Requests over the limit receive a 429 with a \`Retry-After\` header

## Benefits
- Protects the \`orders\` database when clients misbehave

All 31 tests pass. Let me know if you want more!`);
  const designs = async (...messages) => (await notesFrom(messages)).filter((note) => note.kind === 'result');

  test('keeps how the work behaves, and none of the praise', async () => {
    expect(await designs(request, ...work, summary)).toMatchObject([
      {
        name: 'rate-limiting-token-design',
        body: 'Implemented rate limiting with a token bucket per API key. Each key gets 100 requests per minute. Requests over the limit receive a 429 with a `Retry-After` header. Verified with `npm test`.',
      },
    ]);
  });

  test('a commit vouches only for a summary that sets out to explain', async () => {
    const committed = [request, edited('src/limit.ts'), ran('git commit -am limit')];
    const explained = assistant(
      'How it works:\n1. `limit()` takes one token from the bucket of each key\n2. An empty bucket gives a 429 response code',
    );
    expect(await designs(...committed, explained)).toHaveLength(1);
    expect(await designs(...committed, summary)).toEqual([]);
  });

  test.each([
    ['nothing checked it', [request, edited('src/limit.ts'), summary]],
    ['only tests changed', [request, edited('test/limit.test.ts'), ran('npm test'), summary]],
    ['it only says that it is done', [request, ...work, assistant("I've added rate limiting to src/limit.ts.")]],
    ['the person takes it back', [request, ...work, summary, person('Revert that.')]],
  ])('keeps nothing when %s', async (_, messages) => {
    expect(await designs(...messages)).toEqual([]);
  });
});
