import { execFile } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { plain } from '../support/conversations';
import { CLI } from '../support/sandbox';
import { scriptedModel } from '../support/scripted-model';
import { waymark } from '../support/waymark';
import { installed } from './real-agents';

const run = promisify(execFile);
const DECISION = 'We decided to use Postgres 16 for the orders database.';
const QUESTION = 'Which database do we use for orders?';

/** Each gives the example's command, and the way that it spells a number of seconds. */
const EXAMPLES = {
  async 'go-harness'(box) {
    const program = join(box.root, 'harness');
    const env = {
      ...box.env,
      GOCACHE: join(installed(), 'go-build'),
      GOPROXY: 'off',
      GOTOOLCHAIN: 'local',
      CGO_ENABLED: '0',
    };
    await run('go', ['build', '-buildvcs=false', '-o', program, '.'], { cwd: 'examples/go-harness', env });
    return { command: [program], seconds: (count) => `${count}s` };
  },
  'langchain-agent': () => ({
    command: [installed('langchain', 'bin', 'python'), resolve('examples/langchain-agent/agent.py')],
    seconds: String,
  }),
};

test.each(Object.keys(EXAMPLES))(
  '%s recalls what an earlier run was told, and goes on when memory fails',
  async (name) => {
    const box = waymark();
    const model = await scriptedModel(({ body }) => ({ text: 'Understood.', whole: !body.stream }));
    const {
      command: [program, ...args],
      seconds,
    } = await EXAMPLES[name](box);
    function pathWith(script) {
      const file = box.write('bin/waymark', `#!/bin/sh\n${script}\n`);
      chmodSync(file, 0o755);
      return `${dirname(file)}:${box.env.PATH}`;
    }
    async function sentFor(prompt, { flags = [], patience = 60, script = `exec node "${CLI}" "$@"` } = {}) {
      const env = {
        ...box.env,
        PATH: pathWith(script),
        OPENAI_BASE_URL: model.url,
        OPENAI_MODEL: 'mock',
        OPENAI_API_KEY: 'dummy',
      };
      const all = [...args, ...flags, '--recall-timeout', seconds(patience), prompt];
      expect((await run(program, all, { cwd: box.project, env })).stdout).toBe('Understood.\n');
      return model.requests.at(-1).user;
    }

    expect(await sentFor(DECISION)).toBe(DECISION);
    expect(await sentFor(QUESTION)).toMatch(
      /^<waymark-memory>\n[^]*Postgres 16[^]*<\/waymark-memory>\n\nWhich database/,
    );
    expect(await box.names(['--db', 'memory.db'])).toHaveLength(1);
    expect(await sentFor(QUESTION, { flags: ['--no-memory'] })).toBe(QUESTION);
    const broken = '[ "$1" = inject ] && echo half a block && exec sleep 600; exit 1';
    expect(await sentFor(QUESTION, { script: broken, patience: 0.2 })).toBe(QUESTION);
  },
);

test('on a fresh home, a harness extracts, searches, injects and verifies with its own store file', async () => {
  const box = waymark();
  const store = ['--db', join(box.root, 'memory.db'), '--project', 'trial'];
  mkdirSync(join(box.root, 'sessions'));
  const first = box.write('sessions/1.jsonl', plain([DECISION, 'Understood.'], '2026-03-04'));
  box.write('sessions/2.jsonl', plain([QUESTION, 'Postgres 16.'], '2026-03-05'));

  expect(await box.data(['extract', '--input', first, ...store])).toMatchObject({ created: 1 });
  const { hits } = await box.data(['search', '--query', QUESTION, '--retriever', 'hybrid', ...store]);
  expect(hits[0].body).toContain('Postgres 16');
  expect((await box.run(['inject', '--query', QUESTION, ...store])).stdout).toContain('Postgres 16');
  const { code, stdout } = await box.run(['verify', '--session', join(box.root, 'sessions'), ...store]);
  const [header, ...rows] = stdout
    .trimEnd()
    .split('\n')
    .map((line) => line.split('\t'));
  expect([code, header.length > 1, rows.length > 0]).toEqual([0, true, true]);
  expect(existsSync(join(box.home, 'projects'))).toBe(false);
});

test("the packed client's types stand alone", async () => {
  const box = waymark();
  await run(process.execPath, ['esbuild.mjs', '--types', '--outdir', join(box.root, 'built')]);
  const harness = box.write(
    'harness.ts',
    `import { openMemory, type Hit } from './built/client.js';
    export const hits: Promise<Hit[]> = openMemory({ db: 'memory.db' }).search('a', { retriever: 'hybrid' });
    // @ts-expect-error A note has no such kind.
    void openMemory().remember('a', 'b', { kind: 'rumour' });`,
  );
  const tsc = [resolve('node_modules/typescript/bin/tsc'), '--noEmit', '--strict', '--module', 'nodenext', harness];
  expect((await run(process.execPath, tsc, { cwd: box.root }).catch((error) => error)).stdout).toBe('');
});
