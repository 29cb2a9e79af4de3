import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { eraseNote } from '../../sidecar/notes/erase-note';
import { LexicalIndex } from '../../sidecar/ranking/lexical/lexical-index';
import { findSimilarNotes } from '../../sidecar/ranking/similar-notes';
import { runAtOnce } from '../../sidecar/system/time-slices';
import { scratchFolder } from '../support/scratch';
import { openIndexedStore, putNotes } from './indexed-stores';

const WORDS = ['ant', 'bee', 'cat', 'dog', 'eel', 'fox'];
const documentOf = (id, words) => ({
  id,
  version: words.join(),
  conversation: '',
  weights: new Map<string, number>(words.map((word, at) => [word, at + 0.5])),
  tags: [],
});

test('an index scores alike however it came to hold its documents, and after a round trip', () => {
  const change = fc.tuple(fc.constantFrom(...'abcdefgh'), fc.option(fc.subarray(WORDS)));
  fc.assert(
    fc.property(fc.array(change, { maxLength: 60 }), (changes) => {
      const edited = new LexicalIndex();
      for (const [id, words] of changes) {
        if (words) edited.put(documentOf(id, words));
        else edited.remove(id);
      }
      const fresh = new LexicalIndex();
      for (const [id, words] of new Map(changes)) if (words) fresh.put(documentOf(id, words));
      const view = (index) => {
        const scores = index.score({ terms: new Map(WORDS.map((word, at) => [word, at + 1])) });
        return [WORDS.map((word) => index.frequency(word)), scores.best(3).map((id) => [id, scores.of(id)])];
      };
      expect(view(edited)).toEqual(view(fresh));
      expect(view(runAtOnce(LexicalIndex.from(runAtOnce(edited.snapshot()))))).toEqual(view(fresh));
    }),
  );
});

const many = (count) =>
  Array.from({ length: count }, (_, at) => ({
    name: `note-${at}`,
    body: `${WORDS[at % 6]} ${WORDS[at % 5]} item${at}`,
    cues: at === 7 ? 'zanzibar' : '',
    conversation: 'talk',
  }));
const ranked = (indexed, text) => findSimilarNotes([indexed], text, 5).hits.map(({ name, score }) => [name, score]);
const indexFile = (folder) => join(folder, 'store.sqlite.d', 'index');

async function reopen(folder, indexed) {
  indexed.store.close();
  return openIndexedStore(folder);
}

test('the saved index is caught up with later changes, and a damaged one is built again', async () => {
  const folder = scratchFolder();
  let indexed = await openIndexedStore(folder, many(500));
  onTestFinished(() => indexed.store.close());
  const saved = readFileSync(indexFile(folder));
  const date = '2026-02-01T00:00:00.000Z';
  putNotes(indexed.store, [
    { name: 'note-1', body: 'walrus cat', date },
    { name: 'note-2', body: 'gone', state: 'retired', date },
    { name: 'late', body: 'walrus' },
  ]);
  const query = 'walrus cat item1 item2';
  const before = ranked(indexed, query);
  expect(before.map(([name]) => name).slice(0, 2)).toEqual(['note-1', 'late']);
  expect(before.map(([name]) => name)).not.toContain('note-2');

  indexed = await reopen(folder, indexed);
  expect(ranked(indexed, query)).toEqual(before);
  expect(readFileSync(indexFile(folder))).toEqual(saved);

  for (const damaged of [saved.subarray(0, 10), saved.map((byte, at) => (at === 200 ? byte ^ 1 : byte))]) {
    writeFileSync(indexFile(folder), damaged);
    indexed = await reopen(folder, indexed);
    expect(ranked(indexed, query)).toEqual(before);
  }
});

test("forgetting takes a note's words out of the saved index, and out of other notes' cues in it", async () => {
  const folder = scratchFolder();
  const indexed = await openIndexedStore(folder, [
    ...many(500),
    { name: 'secret', body: 'zanzibar', conversation: 'talk' },
  ]);
  onTestFinished(() => indexed.store.close());
  expect(readFileSync(indexFile(folder), 'latin1')).toContain('zanzibar');
  expect(ranked(indexed, 'zanzibar')).toHaveLength(2);

  indexed.store.erase(() => eraseNote(indexed.store, 'secret'));
  expect(existsSync(indexFile(folder))).toBe(false);
  expect(ranked(indexed, 'zanzibar')).toEqual([]);
  expect(readFileSync(indexFile(folder), 'latin1')).not.toContain('zanzibar');
});

/** A store of 3,000 notes whose index is saved, and has not been loaded. */
async function largeStore() {
  const folder = scratchFolder();
  let indexed = await openIndexedStore(folder, many(3000));
  await expect.poll(() => existsSync(indexFile(folder))).toBe(true);
  indexed = await reopen(folder, indexed);
  onTestFinished(() => indexed.store.close());
  return { folder, indexed };
}

test('a prompt that cannot wait for an index searches the latest notes, and the rest follow', async () => {
  const { folder, indexed } = await largeStore();
  rmSync(indexFile(folder));
  const hurried = { ...indexed, index: indexed.index.within(0) };
  await hurried.index.ready();
  expect(indexed.index.isPartial()).toBe(true);
  expect(ranked(hurried, 'item2999 item0').map(([name]) => name)).toEqual(['note-2999']);
  await expect.poll(() => ranked(hurried, 'item0')[0]?.[0]).toBe('note-0');
});

test("another build's index serves a prompt at once, and is then built again", async () => {
  const { folder, indexed } = await largeStore();
  const own = readFileSync(indexFile(folder));
  const other = Buffer.from(
    own
      .toString('latin1')
      .replace(/"0\.0\.0"/, '"9.9.9"')
      .replace('zanzibar', 'zanzibaz'),
    'latin1',
  );
  createHash('sha1').update('[1,"0"]').update(other.subarray(20)).digest().copy(other);
  writeFileSync(indexFile(folder), other);
  const hurried = { ...indexed, index: indexed.index.within(0) };
  await hurried.index.ready();
  expect(ranked(hurried, 'zanzibaz')[0][0]).toBe('note-7');
  await expect.poll(() => readFileSync(indexFile(folder), 'latin1')).toContain('zanzibar');
  expect(ranked(indexed, 'zanzibaz')).toEqual([]);
});

test('a note that is forgotten while the index is saved never reaches the file', async () => {
  const { folder, indexed } = await largeStore();
  const { snapshot } = LexicalIndex.prototype;
  const spy = vi.spyOn(LexicalIndex.prototype, 'snapshot').mockImplementationOnce(function* () {
    const copy = yield* snapshot.call(this);
    indexed.store.erase(() => eraseNote(indexed.store, 'note-7'));
    return copy;
  });
  onTestFinished(() => spy.mockRestore());
  indexed.store.erase(() => eraseNote(indexed.store, 'note-1'));
  await indexed.index.ready();
  await expect.poll(() => indexed.index.ready().then(() => existsSync(indexFile(folder)))).toBe(true);
  expect(spy).toHaveBeenCalledTimes(2);
  expect(readFileSync(indexFile(folder), 'latin1')).not.toContain('zanzibar');
});

test('a large index that is still being saved when its store closes reaches the file', async () => {
  const notes = Array.from({ length: 2100 }, (_, at) => ({ name: `item-${at}`, body: `Item ${at} is kept.` }));
  const { store, index } = await openIndexedStore(scratchFolder());
  putNotes(store, notes);
  index.current();
  const file = join(`${store.file}.d`, 'index');
  expect(existsSync(file)).toBe(false);
  index.finishSaving();
  store.close();
  expect(readFileSync(file, 'latin1').includes('item')).toBe(true);
});
