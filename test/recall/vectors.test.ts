import { createServer } from 'node:http';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { eraseNote } from '../../sidecar/notes/erase-note';
import { Ranker } from '../../sidecar/ranking/ranker';
import { dot, quantise, unit } from '../../sidecar/ranking/vectors/arithmetic';
import { bytesToDownload, download } from '../../sidecar/ranking/vectors/download';
import { VectorIndex } from '../../sidecar/ranking/vectors/vector-index';
import { sha256 } from '../../sidecar/system/ids';
import { randomFrom } from '../bench/recall-corpus';
import { scratchFolder } from '../support/scratch';
import { waymark } from '../support/waymark';
import { embeddingWith, openIndexedStore, putNotes, wordModel, wordVector } from './indexed-stores';

const NEVER = new AbortController().signal;
/** The scripted model knows one thing that the words do not say. */
const vectorOf = (text) => wordVector(text.replace(/automobile/g, 'car'), 256);
const NOTES = [
  { name: 'x1', body: 'The car is parked.' },
  { name: 'x2', body: 'Bananas ripen slowly.' },
];

async function serving(handler) {
  const server = createServer(handler);
  await new Promise<void>((settle) => server.listen(0, '127.0.0.1', settle));
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** A store, and a model that records its texts and waits for `model.gate`. */
async function scripted(notes = NOTES) {
  const indexed = await openIndexedStore(scratchFolder(), notes);
  onTestFinished(() => indexed.store.close());
  const model = {
    ...wordModel(256),
    seen: [],
    gate: undefined,
    async embed(texts) {
      model.seen.push(...texts);
      await model.gate;
      return texts.map(vectorOf);
    },
  };
  const embedding = embeddingWith(model);
  return { indexed, model, embedding, ranker: new Ranker(embedding, Date.now) };
}

test('the shortlist of a large index keeps nearly all of the true nearest, after removals too', () => {
  const random = randomFrom(1);
  const vector = () => unit(Float32Array.from({ length: 200 }, () => random() - 0.5));
  const all = new Map(Array.from({ length: 4000 }, (_, at) => [`v${at}`, vector()]));
  const index = new VectorIndex(200);
  for (const [id, one] of all) index.put(id, quantise(one));
  for (let at = 0; at < 4000; at += 7) index.remove((all.delete(`v${at}`), `v${at}`));
  expect(index.size).toBe(all.size);
  expect(dot(index.get('v3998'), all.get('v3998'))).toBeGreaterThan(0.999);

  const query = vector();
  const exact = [...all].map(([id, one]) => ({ id, cosine: dot(query, one) })).sort((a, b) => b.cosine - a.cosine);
  const found = index.nearest(query, 100);
  expect(found.every((id) => all.has(id))).toBe(true);
  expect(exact.slice(0, 10).filter(({ id }) => found.slice(0, 12).includes(id)).length).toBeGreaterThanOrEqual(9);
});

test('hybrid is the default with an embedder, and meaning alone can pass the gate', async () => {
  const { indexed, ranker } = await scripted([...NOTES, { name: 'x3', body: 'The car.', state: 'rejected' }]);
  expect((await ranker.searchAndGate([indexed], { text: 'my automobile', retriever: 'bm25' })).hits).toEqual([]);
  expect(await ranker.searchAndGate([indexed], { text: 'my automobile' })).toMatchObject({
    retriever: 'hybrid',
    hits: [
      { name: 'x1', relevant: true, because: expect.stringContaining('meaning') },
      { name: 'x2', relevant: false },
    ],
  });
});

test('only a changed note is embedded again, and all are when the model changes', async () => {
  const { indexed, model, embedding } = await scripted();
  expect(await embedding.embedAll([indexed], NEVER)).toEqual({ notes: 2, embedded: 2 });
  putNotes(indexed.store, [{ name: 'x2', body: 'Plums ripen.', cues: 'orchard', date: '2026-02-01T00:00:00.000Z' }]);
  model.seen.length = 0;
  await embedding.embedAll([indexed], NEVER);
  expect(model.seen).toEqual(['Plums ripen.']);
  expect(await embeddingWith(model).embedAll([indexed], NEVER)).toEqual({ notes: 2, embedded: 0 });
  expect(await embeddingWith({ ...model, identity: 'other' }).embedAll([indexed], NEVER)).toEqual({
    notes: 2,
    embedded: 2,
  });
});

test('a late embedder falls back to BM25, and says so', async () => {
  const { indexed, model, ranker } = await scripted();
  model.gate = new Promise(() => {});
  expect(await ranker.search([indexed], { text: 'car', embedderWaitMs: 20 }, 5)).toMatchObject({
    hits: [{ name: 'x1' }],
    retriever: 'bm25',
    fallback: expect.stringContaining('did not answer within 20 ms'),
  });
});

test('a prompt does not wait for a backlog, and says so', async () => {
  const { indexed, ranker } = await scripted(
    Array.from({ length: 30 }, (_, at) => ({ name: `x${at}`, body: 'A car.' })),
  );
  const { fallback } = await ranker.search([indexed], { text: 'car', embedderWaitMs: 60_000 }, 5);
  expect(fallback).toContain('30 notes of 30 still to embed');
});

test('a forgotten note leaves no vector, even one that was still being computed', async () => {
  const { indexed, model, embedding } = await scripted();
  await embedding.embedAll([indexed], NEVER);
  const gate = {};
  model.gate = new Promise((open) => (gate.open = open));
  putNotes(indexed.store, [{ name: 'x3', body: 'Late news.' }]);
  const filling = embedding.embedAll([indexed], NEVER);
  await expect.poll(() => model.seen).toContain('Late news.');
  for (const name of ['x1', 'x3']) indexed.store.erase(() => eraseNote(indexed.store, name));
  gate.open();
  await filling;
  expect(indexed.store.all('SELECT name FROM vectors LEFT JOIN notes ON id = note')).toEqual([{ name: 'x2' }]);
});

test('a download keeps only whole files with the right checksum, and a second try fetches the rest', async () => {
  const contents = { 'a.json': 'first', 'onnx/b.onnx': 'second' };
  const files = Object.entries(contents).map(([path, text]) => ({ path, bytes: text.length, sha256: sha256(text) }));
  const asked = [];
  let second;
  const hub = await serving(({ url }, response) => {
    asked.push(url.replace('/maker/model/resolve/main/', ''));
    if (url.endsWith('a.json')) response.end('first');
    else second(response);
  });
  const [model, folder] = [{ model: 'maker/model', files }, scratchFolder()];
  const attempt = (reply) => ((second = reply), download(model, folder, { hub, signal: NEVER, onProgress() {} }));

  await expect(attempt((response) => response.end('sec0nd'))).rejects.toThrow('checksum');
  await expect(attempt((response) => response.writeHead(404).end())).rejects.toThrow('HTTP 404');
  await expect(attempt((response) => response.write('sec', () => response.destroy()))).rejects.toMatchObject({
    fix: { action: 'use-local-embedder', fromFolder: true },
  });
  expect([readdirSync(folder), bytesToDownload(model, folder)]).toEqual([['a.json'], 6]);
  await attempt((response) => response.end('second'));
  expect(readFileSync(join(folder, 'onnx/b.onnx'), 'utf8')).toBe('second');
  expect(asked.filter((path) => path === 'a.json')).toHaveLength(1);
});

test('an endpoint embeds notes in the background, gets its key and no secret, and is billed', async () => {
  const requests = [];
  let status = 200;
  const url = await serving(async (request, response) => {
    const { input, model } = await json(request);
    requests.push({ path: request.url, key: request.headers.authorization, model, input });
    const data = input.map((text, index) => ({ index, embedding: [...vectorOf(text)] })).reverse();
    const body = status === 200 ? { data, usage: { prompt_tokens: 1000 } } : { error: { message: 'No.' } };
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  const box = waymark();
  const env = { EMBED_KEY: 'a-key-for-embedding' };
  const { call } = await box.window();
  const search = async (text) => (await call('recall/search', { queries: [text] })).results[0];
  const sent = () => requests.flatMap(({ input }) => input).join('\n');
  await box.data(['on']);
  await call('notes/remember', NOTES[0]);
  const flags = [
    '--base-url',
    `${url}/v1`,
    '--model',
    'tiny',
    '--key-env',
    'EMBED_KEY',
    '--price-in',
    '2',
    '--price-out',
    '0',
  ];
  await box.data(['model', 'add', 'far', ...flags], { env });

  status = 401;
  expect(await box.error(['embedder', 'far'], { env })).toMatchObject({ exit: 1, code: 'model-login' });
  expect(await call('embedder/status')).toMatchObject({ name: 'none' });
  status = 200;
  expect(await box.data(['embedder', 'far'])).toEqual({ name: 'far', notes: 1, embedded: 1 });
  expect(requests.at(-1)).toEqual({
    path: '/v1/embeddings',
    key: `Bearer ${env.EMBED_KEY}`,
    model: 'tiny',
    input: [NOTES[0].body],
  });

  await call('notes/remember', NOTES[1]);
  await expect.poll(sent).toContain('Bananas');
  const found = await search('automobile at postgres://app:hunter2hunter2@db/shop');
  expect([found.retriever, found.hits[0].name]).toEqual(['hybrid', 'x1']);
  expect(sent()).toContain('automobile');
  expect(sent()).not.toContain('hunter2');
  const { total } = await call('spend/usage');
  expect(total.calls).toBe(requests.length);
  expect(total.usd).toBeCloseTo((requests.length - 1) * 0.002);

  status = 401;
  expect(await search('car')).toMatchObject({
    hits: [{ name: 'x1' }],
    fallback: expect.stringContaining('refused its key'),
  });
  expect((await box.run(['doctor'])).stdout).toMatch(/warning +embedder .*refused its key/);
  await call('embedder/choose', { name: 'none' });
  expect(await search('car')).toMatchObject({ retriever: 'bm25' });
  expect(existsSync(join(box.home, 'embedders'))).toBe(false);

  await expect(call('embedder/choose', { name: 'absent' })).rejects.toThrow('no model "absent"');
  await expect(call('embedder/choose', { name: 'local', folder: box.project })).rejects.toThrow('tokenizer.json');
});
