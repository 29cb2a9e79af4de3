import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { CHATTER, STORES } from '../recall/gate-cases';
import { waymark } from '../support/waymark';
import { modelFolder } from './model';

const lines = (rows) => rows.map((row) => JSON.stringify(row)).join('\n');
const NOTES = lines(Object.entries(STORES.shop.notes).map(([name, body]) => ({ name, body })));
/** No word of it is in any note. */
const PARAPHRASE = 'Can a cost be a decimal number of dollars?';

let folder;
beforeAll(async () => void (folder = await modelFolder()));

test('the model is downloaded once, when asked, and finds a note by its meaning, the same after a restart', async () => {
  const asked = [];
  const hub = createServer(({ url }, response) => {
    asked.push(url);
    response.end(readFileSync(join(folder, url.split('/resolve/main/')[1])));
  });
  await new Promise<void>((settle) => hub.listen(0, '127.0.0.1', settle));
  onTestFinished(() => void hub.close());
  const env = { HF_ENDPOINT: `http://127.0.0.1:${hub.address().port}` };
  const box = waymark();
  await box.data(['import', '-'], { input: NOTES, env });
  await box.data(['config', 'set', 'embedder.name', 'local'], { env });
  const unfetched = await box.data(['search', '--query', PARAPHRASE], { env });
  expect(unfetched).toMatchObject({ hits: [], fallbackFix: { action: 'use-local-embedder' } });
  expect([asked, existsSync(join(box.home, 'embedders'))]).toEqual([[], false]);

  const first = await box.run(['embedder', 'local'], { env });
  expect(first).toMatchObject({ code: 0, stderr: expect.stringContaining('23.7 MB') });
  const found = await box.data(['search', '--query', PARAPHRASE]);
  expect([found.retriever, found.hits[0].name]).toEqual(['hybrid', 'money-in-cents']);

  await box.stop();
  expect(await box.data(['embedder', 'local'], { env })).toMatchObject({ notes: 5, embedded: 0 });
  expect(asked).toHaveLength(3);
  expect(await box.data(['search', '--query', PARAPHRASE])).toEqual(found);
});

test('a store file carries its vectors, and the gate holds with the real model', async () => {
  const box = waymark();
  await box.data(['embedder', 'local', '--folder', folder]);
  await box.data(['import', '-', '--db', 'a.sqlite'], { input: NOTES });
  const { asks, elsewhere } = STORES.shop;
  const input = lines([...asks.map(([query]) => query), ...elsewhere, ...CHATTER].map((query) => ({ query })));
  const { results } = await box.data(['inject', '--queries', '-', '--retriever', 'hybrid', '--db', 'a.sqlite'], {
    input,
  });
  asks.forEach(([query, name], at) => expect.soft(results[at].block, query).toContain(name));
  expect(results.slice(asks.length).filter(({ block }) => block)).toEqual([]);

  cpSync(join(box.project, 'a.sqlite'), join(box.project, 'b.sqlite'));
  const chosen = await box.data(['embedder', 'local', '--folder', folder, '--db', 'b.sqlite']);
  expect(chosen).toMatchObject({ notes: 5, embedded: 0 });
});

test('a damaged model is refused by name, and the choice stays as it was', async () => {
  const box = waymark();
  const broken = join(box.root, 'modèle cassé');
  cpSync(folder, broken, { recursive: true });
  writeFileSync(join(broken, 'onnx', 'model_quantized.onnx'), 'not a model');
  const error = await box.error(['embedder', 'local', '--folder', broken]);
  expect(error).toMatchObject({ exit: 1, code: 'bad-input', message: expect.stringContaining(broken) });
  expect(await box.data(['embedder'])).toMatchObject({ name: 'none' });
});
