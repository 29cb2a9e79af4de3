import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { waymark } from '../support/waymark';

/** Runs a harness's module against the built client, in the sandbox's environment, and gives what it returns. */
async function harness(box, body: string) {
  const source = `import { openMemory, stripBlocks } from ${JSON.stringify(resolve('dist/client.js'))};
    console.log(JSON.stringify(await (async () => { ${body} })()));`;
  const { code, stdout, stderr } = await box.run([], { cli: box.write('harness.mjs', source) });
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return JSON.parse(stdout);
}

test('on a fresh home, a harness files, recalls, strips and rejects in its own store file', async () => {
  const box = waymark();
  const seen = await harness(
    box,
    `const memory = openMemory({ db: 'memory.db', project: 'trial', timeoutMs: 30000 });
    const said = [
      { role: 'user', content: 'We decided to use Postgres 16 for the orders database.' },
      { role: 'assistant', content: [{ type: 'text', text: 'Understood.' }] },
    ];
    const query = 'Which database do we use for orders?';
    const created = [(await memory.extract(said)).created, (await memory.extract(said)).created];
    const { block, notes } = await memory.inject(query);
    const hits = await memory.search(query, { retriever: 'hybrid' });
    await memory.reject(notes[0].name, 'We moved on.');
    await memory.remember('tabs', 'Indent with tabs.');
    return {
      created, block, hits: hits.length,
      stripped: stripBlocks('Be brief.\\n' + block + '\\n\\n' + query),
      after: (await memory.inject(query)).outcome,
      missing: await memory.reject('nothing').catch((error) => error.code),
    };`,
  );
  expect(seen).toEqual({
    created: [1, 0],
    block: expect.stringContaining('Postgres 16'),
    hits: 1,
    stripped: 'Be brief.\nWhich database do we use for orders?',
    after: 'nothing',
    missing: 'not-found',
  });
  expect(await box.names(['--db', join(box.project, 'memory.db')])).toEqual(['tabs']);
});

test('inject reports a failure, and does not throw', async () => {
  const box = waymark();
  const home = JSON.stringify(box.write('a-file', ''));
  expect(await harness(box, `return openMemory({ home: ${home}, timeoutMs: 30000 }).inject('anything');`)).toEqual({
    outcome: 'failed',
    block: '',
    notes: [],
    error: { code: 'file-error', message: expect.any(String) },
  });
});
