import fc from 'fast-check';
import { expect, test } from 'vitest';
import { terms, words } from '../../sidecar/text/words';

test.each([
  ['retrying', 'retried'],
  ['maxRetries', 'MAX_RETRIES'],
  ['max-retries', 'MaxRetries'],
  ['src\\db\\pool.ts', 'src/db/pool.ts'],
  ['café', 'cafe\u0301'],
  ['Straße', 'strasse'],
  ['ＡＰＩ', 'api'],
  ['the cache’s', 'caches'],
])('%s and %s give the same terms', (one, other) => expect(terms(one)).toEqual(terms(other)));

test.each([
  ['parseHTTPResponse', 'response'],
  ['src/db/pool.ts', 'pool.ts'],
  ['std::vector', 'vector'],
  ['我们使用数据库', '数据库'],
  ['使用Postgres数据库', 'postgres'],
  ['データベースを使う', 'データ'],
])('%s holds every term of %s', (whole, part) => expect(terms(whole)).toEqual(expect.arrayContaining(terms(part))));

test('an identifier or a path is one word, and stop words have no terms', () => {
  expect(words('See src/a_b.ts, then (max-retries).')).toEqual(['See', 'src/a_b.ts', 'then', 'max-retries']);
  expect(terms("Yes please, isn't it?")).toEqual([]);
});

test('no term is empty or holds a space, whatever the text', () => {
  fc.assert(fc.property(fc.string({ unit: 'binary' }), (text) => terms(text).every((term) => /^[^ \0]+$/.test(term))));
});
