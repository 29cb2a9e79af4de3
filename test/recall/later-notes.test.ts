import { expect, onTestFinished, test, vi } from 'vitest';
import { findNote } from '../../sidecar/notes/note-storage';
import { withLaterNotes } from '../../sidecar/recall/later-notes';
import { scratchFolder } from '../support/scratch';
import { openIndexedStore, putNotes } from './indexed-stores';

test('a standing note is searched for once, and again only when a note that disagrees comes or goes', async () => {
  const indexed = await openIndexedStore(scratchFolder(), [{ name: 'rule', body: 'Use pnpm to install packages.' }]);
  onTestFinished(() => indexed.store.close());
  const score = vi.spyOn(indexed.index.current(), 'score');
  const file = (name, body, more = {}) =>
    putNotes(indexed.store, [{ name, body, date: '2026-03-01T00:00:00.000Z', ...more }]);
  async function prompt() {
    score.mockClear();
    const note = { ...findNote(indexed.store, 'rule'), scope: 'project' as const, score: 0 };
    const all = await withLaterNotes([indexed], [{ note, origin: 'standing', because: '' }], async (hit) => hit);
    return { later: all.slice(1).map((one) => one.note.name), searched: score.mock.calls.length > 0 };
  }

  expect(await prompt()).toEqual({ later: [], searched: true });
  expect(await prompt()).toEqual({ later: [], searched: false });
  file('logo', 'The logo is teal.');
  expect(await prompt()).toEqual({ later: [], searched: false });
  file('switch', 'We now use yarn.');
  expect(await prompt()).toEqual({ later: ['switch'], searched: true });
  expect(await prompt()).toEqual({ later: ['switch'], searched: false });
  file('switch', 'We now use yarn.', { state: 'retired', date: '2026-03-02T00:00:00.000Z' });
  expect(await prompt()).toEqual({ later: [], searched: true });
});
