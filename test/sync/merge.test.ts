import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mergeNames } from '../../sidecar/sync/records/merge-names';

const sorted = (values) => fc.subarray(values);
const version = (id) =>
  fc.record({
    id: fc.constant(id),
    body: fc.constant(`body of ${id}`),
    date: fc.constantFrom('2026-01-01T00:00:00.000Z', '2026-02-10T00:00:00.000Z'),
    cues: sorted(['index', 'slow', 'wombat']).map((words) => words.join(' ')),
    withdrawnBy: fc.constantFrom(null, 'undo', 'run'),
    withdrawals: fc.nat(2),
  });
const note = fc.record({
  id: fc.constantFrom('n1', 'n2'),
  name: fc.constantFrom('Build tool', 'build-tool'),
  pinned: fc.boolean(),
  repins: fc.nat(2),
  versions: sorted(['v2', 'v3']).chain((ids) => fc.tuple(...['v1', ...ids].map(version))),
});
const tombstone = (id) =>
  fc.record({ id: fc.constant(id), sketches: sorted(['a', 'b']), messages: sorted(['m', 'n']) });
const record = fc.record({
  note: fc.option(note),
  tombstones: sorted(['t1', 't2']).chain((ids) => fc.tuple(...ids.map(tombstone))),
  erasedVersions: sorted(['v3']),
});

test('a merge gives one result in any order and any grouping, and repeating it changes nothing', () => {
  fc.assert(
    fc.property(record, record, record, (a, b, c) => {
      const merged = mergeNames(a, b);
      expect(mergeNames(b, a)).toEqual(merged);
      expect(mergeNames(merged, c)).toEqual(mergeNames(a, mergeNames(b, c)));
      expect(mergeNames(merged, b)).toEqual(merged);
    }),
    { numRuns: 2000 },
  );
});
