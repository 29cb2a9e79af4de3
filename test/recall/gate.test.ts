import { describe, expect, onTestFinished, test } from 'vitest';
import { Ranker } from '../../sidecar/ranking/ranker';
import { scratchFolder } from '../support/scratch';
import { CHATTER, STORES } from './gate-cases';
import { embeddingWith, openIndexedStore } from './indexed-stores';

const ranker = new Ranker(embeddingWith(), Date.now);
const rowsOf = (notes) => Object.entries(notes).map(([name, body]) => ({ name, body }));

async function storeOf(notes) {
  const indexed = await openIndexedStore(scratchFolder(), notes);
  onTestFinished(() => indexed.store.close());
  const judge = async (text, more = {}) => (await ranker.searchAndGate([indexed], { text, ...more })).hits;
  const recall = async (text, more = {}) =>
    (await judge(text, more)).filter(({ relevant }) => relevant).map(({ name }) => name);
  return { judge, recall };
}

describe.each(Object.entries(STORES))('the %s store', (_, { notes, asks, elsewhere }) => {
  test('gives the note that a prompt is about, and nothing for chatter or another subject', async () => {
    const { recall } = await storeOf(rowsOf(notes));
    for (const [text, name] of asks) expect.soft(await recall(text), text).toContain(name);
    for (const text of [...elsewhere, ...CHATTER]) expect.soft(await recall(text), text).toEqual([]);
  });

  test('does the same with each note alone', async () => {
    for (const note of rowsOf(notes)) {
      const { recall } = await storeOf([note]);
      for (const [text, name] of asks) if (name === note.name) expect.soft(await recall(text), text).toEqual([name]);
      for (const text of [...elsewhere, ...CHATTER]) expect.soft(await recall(text), text).toEqual([]);
    }
  });
});

test('a request at the end of a long paste still passes the gate', async () => {
  const { recall } = await storeOf(rowsOf(STORES.shop.notes));
  const paste = Array.from({ length: 300 }, (_, at) => `  at frame${at} (widget${at}.cpp:${at})`).join('\n');
  expect(await recall(paste)).toEqual([]);
  expect(await recall(`${paste}\nWhich version of Postgres do we use?`)).toEqual(['postgres-version']);
});

test('a weak match passes when the note rests on an open file, and chatter still does not', async () => {
  const note = { name: 'x1', body: 'Totals are rounded half to even.', files: ['src/cart.ts'] };
  const { recall, judge } = await storeOf([note]);
  const text =
    'Show the totals beside the coupon, the voucher, the basket, the tooltip, the banner, the avatar, the carousel and the spinner';
  const open = { openFiles: ['src/cart.ts'] };
  expect(await judge(text)).toMatchObject([{ relevant: false, because: expect.stringContaining('"totals"') }]);
  expect(await judge(text, open)).toMatchObject([{ relevant: true, because: expect.stringContaining('src/cart.ts') }]);
  expect(await recall('yes please', open)).toEqual([]);
});

test('a rule brings the later note that amends it', async () => {
  const { recall } = await storeOf([
    { name: 'x1', body: 'The overage grace allowance is 10 units, for every invoice dispute from a tenant.' },
    { name: 'x2', body: 'The overage grace allowance is now 25 units.', date: '2026-03-01T00:00:00.000Z' },
    { name: 'x3', body: 'The logo on an invoice is teal.', date: '2026-03-01T00:00:00.000Z' },
  ]);
  expect(await recall('A tenant disputes the overage on an invoice')).toEqual(['x1', 'x2']);
});

test('a prompt that names what a note applies to passes more easily than one that shares a word of its body', async () => {
  const note = { name: 'x1', body: 'Totals are rounded half to even.' };
  const text =
    'Show the totals beside the coupon, the voucher, the basket, the tooltip, the banner, the avatar, the carousel and the spinner';
  expect(await (await storeOf([note])).recall(text)).toEqual([]);
  const scoped = await storeOf([{ ...note, applies: { when: 'subjects', to: ['totals', 'rounding'] } }]);
  expect(await scoped.recall(text)).toEqual(['x1']);
});
