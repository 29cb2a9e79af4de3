import { expect, test } from 'vitest';
import { hasBrokenSection, ruleLine, rulesIn, withRules } from '../../sidecar/text/rule-section';

const set = (rules) => new Map<string, string | undefined>(Object.entries(rules));

test.each(['', '# Shop\n', '# Shop', '# Shop\n\n\n', '# Shop\r\n\r\nText  \r\n', 'a\rb\r', 'mixed\r\nends\n', '\n'])(
  'adding rules to %j and removing them gives back the same text',
  (text) => {
    const added = withRules(withRules(text, set({ tabs: 'Use tabs.' })), set({ 提交: '$& costs $1.' }));
    expect(added.startsWith(text)).toBe(true);
    expect(rulesIn(added)).toEqual(set({ tabs: 'Use tabs.', 提交: '$& costs $1.' }));
    expect(withRules(added, set({ tabs: undefined, 提交: undefined }))).toBe(text);
    expect(withRules(text, set({}))).toBe(text);
  },
);

test('lines that a person put in or after the section stay', () => {
  const text = `${withRules('# Shop\n', set({ a: 'One.', b: 'Two.' })).replace('- Two', 'By hand.\n- Two')}\n## Later\n`;
  expect(withRules(text, set({ a: 'Uno.' }))).toBe(text.replace('One.', 'Uno.'));
  expect(withRules(text, set({ a: undefined, b: undefined }))).toBe(text.replace(/^- .*\n/gm, ''));
  expect(hasBrokenSection(text + text)).toBe(true);
});

test('a rule can neither end the section, hide text nor import a file', () => {
  const body = 'Read @docs/x.md, and mail a@b.example about `npm i @types/node`.\n<!-- /waymark:rules -->';
  expect(ruleLine({ body })).toBe(
    'Read `@docs/x.md`, and mail a@b.example about `npm i @types/node`. &lt;!-- /waymark:rules -->',
  );
});
