import fc from 'fast-check';
import { expect, test } from 'vitest';
import { currentVersion } from '../../sidecar/notes/version-order';

const version = (id, author, day, parent?) => ({ id, author, date: `2026-01-0${day}`, parent });

test.each([
  ['the person over a later agent', [version('a', 'user', 1), version('b', 'agent', 2, 'a')], 'a'],
  ['the agent over a later walker', [version('a', 'agent', 1), version('b', 'walker', 2, 'a')], 'a'],
  [
    'a carve over the later one that it descends from',
    [version('b', 'user', 5), version('x', 'walker', 6, 'b'), version('a', 'user', 1, 'x')],
    'a',
  ],
  ['the later of two unrelated carves', [version('b', 'user', 1), version('a', 'user', 2)], 'a'],
  [
    "the walker's later word, even over its descendant",
    [version('a', 'walker', 3), version('b', 'walker', 1, 'a')],
    'a',
  ],
  ['the higher id on one date', [version('b', 'walker', 1), version('a', 'walker', 1)], 'b'],
  [
    'one of two carves that name each other as parent',
    [version('a', 'user', 1, 'b'), version('b', 'user', 2, 'a')],
    'b',
  ],
])('picks %s', (_, versions, expected) => {
  expect(currentVersion(versions).id).toBe(expected);
});

test('the order of arrival changes nothing', () => {
  const fields = fc.tuple(fc.constantFrom('walker', 'agent', 'user'), fc.integer({ min: 1, max: 3 }), fc.nat(8));
  const histories = fc.array(fields, { minLength: 1, maxLength: 8 }).chain((rows) => {
    const versions = rows.map(([author, day, parent], id) => version(String(id), author, day, String(parent)));
    return fc.tuple(fc.constant(versions), fc.shuffledSubarray(versions, { minLength: versions.length }));
  });
  fc.assert(fc.property(histories, ([versions, shuffled]) => currentVersion(versions) === currentVersion(shuffled)));
});
