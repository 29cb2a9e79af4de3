import { expect, test } from 'vitest';
import { pillState } from '../../extension/pill-state';
import { plainLabel, plainMarkdown } from '../../extension/plain-text';
import { emptyBill } from '../../sidecar/protocol/bill';
import { advise } from '../../webview/shared/fixes';

const status = { on: true, project: { name: 'shop' }, notes: 12, owed: 3, walking: false, run: null, attention: [] };
const tokens = { input: 900, cached: 0, output: 80, thinking: 20 };
const run = {
  status: 'running',
  active: true,
  position: 41,
  total: 372,
  project: { name: 'shop' },
  distiller: 'small',
  leftMs: null,
  tally: { ...emptyBill(0.42), calls: 2, tokens },
};
const pill = (changes, facts = {}) =>
  pillState({ trusted: true, hasFolder: true, warnings: [], status: { ...status, ...changes }, ...facts });

test.each([
  ['Memory off', pill({ on: false })],
  ['Memory off', pill({}, { trusted: false })],
  ['12 notes', pill({})],
  ['Walking', pill({ walking: true })],
  ['Memory needs attention', pill({}, { status: undefined, warnings: ['The sidecar did not start.'] })],
  ['Memory needs attention', pill({ attention: [{ code: 'cap-reached', message: 'The cap is reached.' }] })],
  ['41/372 · $0.42', pill({ run })],
  ['41/372 · 1,000 tokens', pill({ run: { ...run, tally: { ...run.tally, usd: null } } })],
  ['Ingest interrupted at 41 of 372', pill({ run: { ...run, active: false, status: 'interrupted' } })],
])('the pill reads "%s"', (label, state) => {
  expect(state.label).toBe(label);
});

test('advice for the terminal gives way to a button, and stays where there is none', () => {
  const message = 'No seat is set. Run "waymark seat primary builtin" first. Turns wait.';
  expect(advise({ code: 'no-seat', message })).toMatchObject({
    message: 'No seat is set. Turns wait.',
    fix: { command: 'waymark.chooseDistiller' },
  });
  expect(advise({ code: 'bad-input', message })).toEqual({ message });
});

test('text holds no link, tag or icon once it is made plain', () => {
  const hostile = '[a](command:b) ![c](https://d) <b> $(bug) \\[';
  expect(plainMarkdown(hostile).replace(/\\./g, '')).toMatch(/^[a-z ]*$/);
  expect(plainMarkdown(hostile).replace(/\\(.)/g, '$1')).toBe(hostile);
  expect(plainLabel(hostile)).not.toMatch(/\]\(|\$\(/);
  expect(plainLabel(hostile).replaceAll('\u200b', '')).toBe(hostile);
});
