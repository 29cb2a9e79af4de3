import { expect, test } from 'vitest';
import { parseFrontMatter } from '../../sidecar/text/front-matter';

test.each([
  ['name: 007\nmetadata:\n  type: user', { name: '007', metadata: { type: 'user' } }],
  ['description: >\n  Use this:\n  not that\ntags: [a, b]', { description: 'Use this: not that\n', tags: ['a', 'b'] }],
  ['description: Use this: not\n  that\nname: "a: b"', { description: 'Use this: not that', name: 'a: b' }],
  ['globs: *.ts\nmode: manual # rarely', { globs: '*.ts', mode: 'manual' }],
  ['name: `npm ci` first\nmetadata:\n  note: "A" or B', { name: '`npm ci` first', metadata: { note: '"A" or B' } }],
  ['name: PR #123\ndescription: Fix PR #123, not # 4', { name: 'PR #123', description: 'Fix PR #123, not # 4' }],
  ['description: #7 is open,\n  like #8\nname: a # old', { description: '#7 is open, like #8', name: 'a' }],
  ['description: "PR #1" # why\nmetadata:\n  name: C #2', { description: 'PR #1', metadata: { name: 'C #2' } }],
  ['mode:manual', { mode: 'manual' }],
])('front matter gives its fields, even with values that YAML refuses: %j', (source, fields) => {
  for (const lineEnd of ['\n', '\r\n']) {
    const parsed = parseFrontMatter(`---\n${source}\n---\n\nBody\n`.replaceAll('\n', lineEnd));
    expect(parsed).toEqual({ fields, body: 'Body', source: `${source}\n` });
  }
});

test.each([
  'Body',
  '---\n- one\n---\ntwo',
  '---\nSay this: hello\n---\nBody',
  '---\nname: a\nprose\n---',
  '---\nname: a',
])('text that is not front matter stays in the body: %j', (text) =>
  expect(parseFrontMatter(text)).toEqual({ fields: {}, body: text, source: '' }),
);
