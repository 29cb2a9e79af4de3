import { expect, test } from 'vitest';
import { COMMAND_FORMS } from '../../../sidecar/walker/builtin/commands';
import { edited, notesFrom, person, ran } from './memory';

const notesAfter = (...steps) => notesFrom([person('Carry on.'), ...steps]);
const bodiesAfter = async (...steps) => (await notesAfter(...steps)).map((note) => note.body);

test.each(COMMAND_FORMS)('keeps a $name', async ({ example }) => {
  const steps = example.map((command, index) => ran(command, index === example.length - 1));
  expect(await notesAfter(...steps)).toMatchObject([
    { kind: 'procedure', body: expect.stringContaining(example.at(-1)), applies: { when: 'commands' } },
  ]);
});

test.each([
  ['npm test', 'Run the tests with `npm test`.'],
  ['cd web && pnpm lint 2>&1', 'Lint the code with `cd web && pnpm lint`.'],
  ['npm run test:e2e', 'Run the tests (e2e) with `npm run test:e2e`.'],
  ['make check', 'Run the checks with `make check`.'],
  ['bin/test cart --fast', 'Run the tests with `bin/test <tests>`.'],
])('keeps %s', async (command, body) => {
  expect(await bodiesAfter(ran(command))).toEqual([body]);
});

test.each([
  'pytest',
  'python -m pytest tests/test_cart.py -x',
  'pip install -e .',
  'pnpm install',
  'cargo build --release',
  'go test ./...',
  'bun test',
  'python test.py',
  'git commit -m "npm test"',
  'npm test || true',
  'make test | tail',
])('drops %s', async (command) => {
  expect(await bodiesAfter(ran(command))).toEqual([]);
});

test('drops a command that failed, and a script that the conversation wrote', async () => {
  expect(await bodiesAfter(ran('npm test', false), edited('test.sh'), ran('./test.sh'))).toEqual([]);
});

test('does not credit a setting with a success that followed an edit', async () => {
  expect(await bodiesAfter(ran('pnpm gen', false), edited('gen.ts'), ran('DEBUG=1 pnpm gen'))).toEqual([]);
});

test("a rival's command takes over, but two that work do not take turns", async () => {
  expect(await bodiesAfter(ran('npm test'), ran('pnpm test'))).toEqual(['Run the tests with `pnpm test`.']);
  expect(await bodiesAfter(ran('npm test'), ran('make test'))).toEqual(['Run the tests with `npm test`.']);
});

test('a change of package manager ends its commands, and a later run does not bring them back', async () => {
  const steps = [ran('pnpm test'), ran('pnpm lint'), person('from now on use npm, not pnpm'), ran('pnpm test')];
  expect(await bodiesAfter(...steps)).toEqual(['Use npm, not pnpm.']);
});

test.each(['we ditched pnpm last week', 'ok, switch the repo over to yarn', "don't run pnpm test any more"])(
  'a command is given with %j',
  async (said) => {
    expect(await bodiesAfter(ran('pnpm test'), person(said))).toEqual([expect.stringMatching(/pnpm test.*later said/)]);
  },
);

test.each(['run pnpm test again', 'try npm publish instead of pnpm publish', 'switch the docs site to pnpm too'])(
  'a command stands after %j',
  async (said) => {
    expect(await bodiesAfter(ran('pnpm test'), person(said))).toEqual(['Run the tests with `pnpm test`.']);
  },
);
