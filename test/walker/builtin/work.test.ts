import { describe, expect, test } from 'vitest';
import { assistant, edited, notesFrom, person, ran } from './memory';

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
    ['uv sync', 'Install the project with `uv sync`.'],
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
        body: 'Cause: `nextDay` adds one to the day without rolling the month over. Fix: Building the date from epoch milliseconds. Verified with `npm test`.',
        files: ['src/dates.ts'],
      },
    ]);
  });

  test('reads a cause and a fix under headings', async () => {
    const summary = assistant(
      '## Root cause\n\nThe S3 client was built before the env file loaded.\n\n## Fix\n\nMoved client creation into `main()`.',
    );
    const [{ body }] = await results(report, edited('job.py'), ran('pytest'), summary);
    expect(body).toMatch(/^Cause: The S3 client .* Fix: Moved client creation/);
  });

  test("takes the person's word as evidence", async () => {
    expect(await results(report, cause, ...fix, person('That fixed it, thanks.'))).toMatchObject([{ turns: [1, 2] }]);
  });

  test.each([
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
