import { expect, onTestFinished, test } from 'vitest';
import { daysMentioned } from '../../sidecar/ranking/query-dates';
import { findSimilarNotes } from '../../sidecar/ranking/similar-notes';
import { Ranker } from '../../sidecar/ranking/ranker';
import { scratchFolder } from '../support/scratch';
import { embeddingWith, openIndexedStore } from './indexed-stores';

const NOW = Date.parse('2026-06-10T12:00:00Z');
const ranker = new Ranker(embeddingWith(), () => NOW);

async function storeWith(notes) {
  const indexed = await openIndexedStore(scratchFolder(), notes);
  onTestFinished(() => indexed.store.close());
  return indexed;
}
const names = async (indexed, query) => (await ranker.search([indexed], query, 10)).hits.map(({ name }) => name);

test.each([
  ['name', { name: 'invoice-rounding' }, 'rounding invoices'],
  ['description', { description: 'About sharding' }, 'shards'],
  ['cues', { cues: 'pods OOM killed' }, 'the pod was killed'],
  ['identifier in another style', { body: 'Keep MAX_RETRIES low.' }, 'maxRetries'],
  ['irregular verb', { body: 'It was built by Bazel.' }, 'build'],
  ['kind of tool', { body: 'We use MariaDB.' }, 'which db?'],
])('a note is found by its %s', async (_, note, text) => {
  const wanted = { name: 'wanted', body: 'Plain words.', ...note };
  expect(await names(await storeWith([wanted, { name: 'other', body: 'Plain words.' }]), { text })).toEqual([
    wanted.name,
  ]);
});

test.each([
  ['a date that the query names', { date: '2025-03-04T09:00:00.000Z' }, { text: 'the cache on 4 March 2025' }],
  ['yesterday', { date: '2026-06-09T09:00:00.000Z' }, { text: 'what about the cache yesterday' }],
  ['an open file', { files: ['src/a.ts'] }, { openFiles: ['src/a.ts'] }],
  ['the current package', { files: ['packages/api/a.ts'] }, { packageFolder: 'packages/api' }],
  ['being later', { date: '2026-03-01T00:00:00.000Z' }, {}],
])('of two notes alike, one is put first by %s', async (_, edge, query) => {
  const body = 'The cache is cleared at night.';
  const indexed = await storeWith([
    { name: 'x1', body, ...edge },
    { name: 'x2', body, files: ['packages/api-docs/b.ts'] },
  ]);
  expect(await names(indexed, { text: 'cache', ...query })).toEqual(['x1', 'x2']);
});

test('a pin and a matching conversation lift a note in search, and not among related notes', async () => {
  const body = 'The cache is cleared at night.';
  const indexed = await storeWith([
    { name: 'x0', body: 'Eviction in the cache is by age.', conversation: 'caching' },
    { name: 'x1', body, conversation: 'caching' },
    { name: 'x2', body },
    { name: 'x3', body },
  ]);
  indexed.store.run(`UPDATE notes SET pinned = 1 WHERE name = 'x2'`);
  expect(await names(indexed, { text: 'cache eviction' })).toEqual(['x0', 'x1', 'x2', 'x3']);
  expect(findSimilarNotes([indexed], 'cache eviction', 10).hits.map(({ name }) => name)).toEqual([
    'x0',
    'x3',
    'x2',
    'x1',
  ]);
});

test('two stores score as one', async () => {
  const notes = ['red fox', 'red hen', 'grey fox fox', 'blue jay'].map((body, at) => ({ name: `x${at}`, body }));
  const scores = async (shelves) =>
    (await ranker.search(shelves, { text: 'hen jay' }, 10)).hits.map(({ name }) => name).sort();
  const split = [await storeWith(notes.slice(0, 2)), await storeWith(notes.slice(2))];
  expect(await scores(split)).toEqual(['x1', 'x3']);
  const [whole] = findSimilarNotes([await storeWith(notes)], 'hen', 1).hits;
  expect(findSimilarNotes(split, 'hen', 1).hits[0].score).toBeCloseTo(whole.score, 1);
});

test('with no embedder, hybrid answers by words and says so, and vector is refused', async () => {
  const indexed = await storeWith([{ name: 'fox', body: 'A fox.' }]);
  expect(await ranker.search([indexed], { text: 'fox' }, 1)).not.toHaveProperty('fallback');
  expect(await ranker.search([indexed], { text: 'fox', retriever: 'hybrid' }, 1)).toMatchObject({
    hits: [{ name: 'fox' }],
    retriever: 'bm25',
    fallback: expect.stringContaining('no embedder'),
  });
  await expect(ranker.search([indexed], { text: 'fox', retriever: 'vector' }, 1)).rejects.toMatchObject({
    code: 'bad-usage',
    fix: { action: 'use-local-embedder' },
  });
});

test.each([
  ['on 2025-03-04', '2025-03-04', '2025-03-03'],
  ['on March 4th, 2025', '2025-03-04', '2026-03-04'],
  ['the 4th of mar', '2024-03-04', '2024-03-20'],
  ['in May', '2026-05-20', '2026-04-20'],
  ['during Sept 2024', '2024-09-30', '2025-09-30'],
  ['in 2024', '2024-12-01', '2025-06-01'],
  ['last week', '2026-06-02', '2026-05-02'],
])('"%s" takes in %s and not %s', (text, inside, outside) => {
  const days = daysMentioned(text, NOW);
  expect([days.has(inside), days.has(outside)]).toEqual([true, false]);
});

test.each([
  'this may fail',
  'port 2024',
  'see REVIEW-2025-07-20.md',
  '2025-07-20T10:00:00Z error',
  'Jul 20 10:00:00 sshd',
  'on 2025-19-39',
])('"%s" names no day', (text) => expect([...daysMentioned(text, NOW)]).toEqual([]));
