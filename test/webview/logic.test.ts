import { expect, test } from 'vitest';
import { emptyBill } from '../../sidecar/protocol/bill';
import { formatSpan } from '../../webview/dates';
import { filterNotes, NO_FILTERS } from '../../webview/library/filters';
import { extendTo, EMPTY_SELECTION, toggle } from '../../webview/library/selection';
import { spendDays } from '../../webview/panel/spend-days';
import { describeStored } from '../../webview/panel/summary';
import { matchNotes } from '../../webview/shared/search';

const note = (name, more = {}) => ({
  name,
  description: '',
  scope: 'project',
  state: 'active',
  kind: 'fact',
  author: 'walker',
  ...more,
});
const names = (notes) => notes.map(({ name }) => name);

test('a range grows and shrinks from its anchor, and leaves other ticks alone', () => {
  const order = [...'abcdef'];
  const grown = extendTo(toggle(toggle(EMPTY_SELECTION, 'f'), 'b'), 'd', order);
  expect([...grown.keys].sort().join('')).toBe('bcdf');
  expect([...extendTo(grown, 'a', order).keys].sort().join('')).toBe('abf');
  expect([...extendTo({ ...EMPTY_SELECTION, anchor: 'gone', cursor: 'gone' }, 'c', order).keys]).toEqual(['c']);
});

test('a search puts ranked hits first, and finds half a word whatever its accents', () => {
  const notes = [
    note('menu', { description: 'The Café opens at nine' }),
    note('hours'),
    note('hours', { scope: 'user' }),
  ];
  expect(matchNotes(notes, 'cafe op', [{ name: 'hours', scope: 'user' }])).toEqual([notes[2], notes[0]]);
  expect(matchNotes(notes, ' ', [])).toEqual(notes);
});

test('filters combine, and a note that is no longer recalled shows only when asked for', () => {
  const notes = [
    note('a'),
    note('b', { kind: 'decision', stale: [] }),
    note('c', { kind: 'decision', state: 'rejected' }),
    note('d', { kind: 'decision', author: 'user' }),
  ];
  expect(names(filterNotes(notes, { ...NO_FILTERS, kind: 'decision', author: 'walker' }))).toEqual(['b']);
  expect(names(filterNotes(notes, { ...NO_FILTERS, show: 'stale' }))).toEqual(['b']);
  expect(names(filterNotes(notes, { ...NO_FILTERS, show: 'inactive' }))).toEqual(['c']);
});

test('the chart has a bar for every day up to today, in tokens when nothing has a price', () => {
  const spent = (usd) => ({
    ...emptyBill(usd),
    day: '2026-02-28',
    tokens: { input: 5, cached: 0, output: 2, thinking: 0 },
  });
  const chart = (usd) => spendDays({ days: [spent(usd)], total: spent(usd), cap: { day: '2026-03-02' } });
  expect(chart(0.5).days.map(({ amount }) => amount)).toEqual([...Array(27).fill(0), 0.5, 0, 0]);
  expect([chart(null).unit, chart(null).days[27].amount]).toEqual(['tokens', 7]);
});

test('a span that began in another year gives both years', () => {
  const now = new Date();
  expect(formatSpan('2020-06-15T12:00:00Z', now.toISOString())).toMatch(new RegExp(`2020.* to .*${now.getFullYear()}`));
  expect(formatSpan(now.toISOString(), now.toISOString())).not.toMatch(/\d{4}| to /);
});

test.each([
  [{}, ['mine', 'ben/theirs']],
  [{ show: 'all' }, ['mine', 'rejected', 'ben/theirs']],
  [{ author: 'user' }, ['mine']],
  [{ author: 'teammate' }, ['ben/theirs']],
])('the filters %o find %o', (filters, found) => {
  const notes = [
    note('mine', { author: 'user' }),
    note('rejected', { state: 'rejected' }),
    note('ben/theirs', { author: 'user', sharedBy: 'Ben' }),
  ];
  expect(names(filterNotes(notes, { ...NO_FILTERS, ...filters }))).toEqual(found);
});

test.each([
  [{ on: true }, '0 notes · 0 conversations'],
  [{}, 'Memory is off, so nothing is read or recalled.'],
  [{ conversations: 3 }, 'Memory is off, so nothing is read or recalled. Still stored: 0 notes · 3 conversations'],
  [
    { episodes: 1 },
    'Memory is off, so nothing is read or recalled. Still stored: 0 notes · 1 episode · 0 conversations',
  ],
])('the header for %o reads "%s"', (status, line) => {
  expect(describeStored({ on: false, notes: 0, episodes: 0, conversations: 0, ...status })).toBe(line);
});
