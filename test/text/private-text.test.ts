import { expect, test } from 'vitest';
import { scrub } from '../../sidecar/text/scrub';
import { stripInjected } from '../../sidecar/transcripts/strip-injected';

test.each([
  ['a <private>b</private> c', 'a [private] c'],
  ['a <PRIVATE>b\n\nb</Private > c <private>d</private>', 'a [private] c [private]'],
  ['a <private>b <private>c</private> d</private> e', 'a [private] e'],
  ['a <private>b <private>c</private> d', 'a [private]'],
  ['a<private>b\nc', 'a[private]'],
  ['a <private why="pay">b</private> c', 'a [private] c'],
  ['a `<private>`b`</private>` c', 'a `[private]` c'],
  ['a \\<private\\>b\\</private\\> c', 'a [private] c'],
  ['a </private> b <private>c</private>', 'a </private> b [private]'],
  ['Wrap it in `<private>` tags', 'Wrap it in `<private>` tags'],
  ['PKey<Private> holds <private key> or <private-ip>', 'PKey<Private> holds <private key> or <private-ip>'],
])('%j is kept as %j', (text, kept) => {
  expect(scrub(text)).toBe(kept);
  expect(stripInjected(text)).toBe(kept);
});

test('a tag in injected text does not hide the prompt', () => {
  expect(stripInjected('<system-reminder>Mind <private> tags</system-reminder>Use pnpm.')).toBe('Use pnpm.');
});
