import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { pillState } from '../../extension/pill-state';
import { plainLabel, plainMarkdown } from '../../extension/plain-text';
import { nextStep } from '../../extension/sync/choices';
import { explain } from '../../sidecar/models/calls/explain';
import { emptyBill } from '../../sidecar/protocol/bill';
import { advise } from '../../webview/shared/fixes';
import { inEditorWords, PALETTE_TITLES } from '../../webview/shared/terminal-words';

const status = { on: true, project: { name: 'shop' }, notes: 12, owed: 3, walking: false, run: null, attention: [] };
const PROMPT = { system: 'Distil.', messages: [] };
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

test('advice for the terminal gives way to a button, or else names the palette’s command', () => {
  const message = 'No seat is set. Run "waymark seat primary builtin" first. Turns wait.';
  expect(advise({ code: 'no-seat', message })).toMatchObject({
    message: 'No seat is set. Turns wait.',
    fix: { command: 'waymark.chooseDistiller' },
  });
  expect(advise({ code: 'bad-input', message })).toEqual({
    message: 'No seat is set. Run "Waymark: Choose a Distiller" first. Turns wait.',
  });
});

test('every command that advice names is in the palette, and what only a terminal can do stays as it is', () => {
  const { commands } = JSON.parse(readFileSync('package.json', 'utf8')).contributes;
  const titles = commands.map(({ title }) => title.replace('…', ''));
  expect(PALETTE_TITLES.filter(([, title]) => !titles.includes(title))).toEqual([]);
  for (const kept of ['"waymark on-call"', '"waymark embedder local"', '"waymark model edit a --key-command COMMAND"'])
    expect(inEditorWords(kept)).toBe(kept);
});

test('a refused key leads to that model’s key, and a wrong id says what to edit', () => {
  const refusal = (status) =>
    advise(explain({ kind: 'status', words: '', detail: { status } }, { name: 'my model', key: 'k' }, PROMPT));
  expect(refusal(401)).toEqual({
    message: 'The model "my model" refused its key (HTTP 401).',
    fix: { label: 'Change the Key', command: 'waymark.editModel', argument: { name: 'my model', change: 'Key' } },
  });
  expect(refusal(404).message).toMatch(/Check its id and address with "Waymark: Edit a Model"\.$/);
});

test.each([
  ['waymark.manageSync', { memory: false }, {}],
  ['waymark.turnOn', {}, { on: false }],
  ['waymark.nameProject', { server: { recognisedBy: 'its path, /shop' } }, {}],
  ['waymark.uploadConversations', { backup: true }, {}],
  [undefined, { backup: true, server: { backedUp: 2, recognisedBy: 'its remote' } }, {}],
  [undefined, {}, {}],
])('setting up sync leads on to %s', (command, sync, project) => {
  const linked = { memory: true, backup: false, server: { backedUp: 0, recognisedBy: 'its remote' }, ...sync };
  expect(nextStep(linked, { on: true, conversations: 2, ...project }).next?.command).toBe(command);
});

test('text holds no link, tag or icon once it is made plain', () => {
  const hostile = '[a](command:b) ![c](https://d) <b> $(bug) \\[';
  expect(plainMarkdown(hostile).replace(/\\./g, '')).toMatch(/^[a-z ]*$/);
  expect(plainMarkdown(hostile).replace(/\\(.)/g, '$1')).toBe(hostile);
  expect(plainLabel(hostile)).not.toMatch(/\]\(|\$\(/);
  expect(plainLabel(hostile).replaceAll('\u200b', '')).toBe(hostile);
});
