import { expect, test } from 'vitest';
import { pillState } from '../../extension/pill-state';
import { plainLabel, plainMarkdown } from '../../extension/plain-text';
import { nextStep } from '../../extension/sync/setup-choices';

import { emptyBill } from '../../sidecar/protocol/bill';
import { advise } from '../../webview/shared/fixes';

const status = { on: true, project: { name: 'shop' }, notes: 12, owed: 3, walking: false, run: null };

const tokens = { input: 900, cached: 0, output: 80, thinking: 20 };
const run = {
  status: 'running',
  active: true,
  position: 41,
  total: 372,
  project: { name: 'shop' },
  distiller: 'small',
  leftMs: null,
  title: 'Running',
  budget: {},
  controls: [],
  tally: { ...emptyBill(0.42), calls: 2, tokens },
};
const pill = (changes, facts = {}) =>
  pillState({ trusted: true, hasFolder: true, problems: [], status: { ...status, ...changes }, ...facts });

test.each([
  ['Memory off', pill({ on: false })],
  ['Memory off', pill({}, { trusted: false })],
  ['12 notes', pill({})],
  ['Walking', pill({ walking: true })],
  ['Memory needs attention', pill({}, { status: undefined, problems: [{ message: 'The sidecar did not start.' }] })],
  ['Memory needs attention', pill({}, { problems: [{ code: 'cap-reached', message: 'The cap is reached.' }] })],
  ['41/372 · $0.42', pill({ run })],
  ['41/372 · $0.42 · 3 failed', pill({ run: { ...run, tally: { ...run.tally, failed: 3 } } })],
  ['41/372 · 1,000 tokens', pill({ run: { ...run, tally: { ...run.tally, usd: null } } })],
  [
    'Ingest interrupted at 41 of 372',
    pill({ run: { ...run, active: false, status: 'interrupted', controls: ['continue'] } }),
  ],
])('the pill reads "%s"', (label, state) => {
  expect(state.label).toBe(label);
});

test('a fix becomes a button, which wins over the default for its code', () => {
  const message = 'The model "my model" refused its key.';
  expect(
    advise({ code: 'model-login', message, fix: { action: 'edit-model', model: 'my model', field: 'key' } }),
  ).toEqual({
    message,
    button: { label: 'Change the Key', command: 'waymark.editModel', argument: { name: 'my model', field: 'key' } },
  });
  expect(advise({ code: 'model-login', message }).button.label).toBe('Edit a Model');
  expect(advise({ code: 'bad-input', message })).toEqual({ message });
});

test.each([
  [{ action: 'list-projects' }, '"waymark project list"'],
  [{ action: 'edit-model', model: 'a', field: 'keyCommand' }, '"waymark model edit a --key-command COMMAND"'],
  [
    { action: 'change-setting', setting: 'checkpoints.enabled', value: 'true' },
    '"waymark config set checkpoints.enabled true"',
  ],
])('a fix with no editor command names the terminal’s: %o', (fix, command) => {
  expect(advise({ code: 'model-login', message: 'It failed.', fix })).toEqual({
    message: expect.stringContaining(command),
  });
});

test('the pill offers each fix once, a paused run’s first', () => {
  const problem = { code: 'no-seat', message: 'No seat is set.', fix: { action: 'choose-distiller' } };
  const cause = { code: 'model-login', message: 'Refused.', fix: { action: 'edit-model', model: 'a', field: 'key' } };
  const { buttons, lines } = pill({ run: { ...run, cause } }, { problems: [problem, cause] });
  expect(buttons.map(({ label }) => label)).toEqual(['Change the Key', 'Choose a Distiller']);
  expect(lines.filter((line) => line === 'Refused.')).toHaveLength(1);
});

test.each([
  ['waymark.manageSync', { memory: false }, {}],
  ['waymark.turnOn', {}, { on: false }],
  ['waymark.nameProject', { server: { matchable: false } }, {}],
  ['waymark.uploadConversations', { backup: true }, {}],
  [undefined, { backup: true, server: { backedUp: 2, matchable: true } }, {}],
  [undefined, {}, {}],
])('setting up sync leads on to %s', (command, sync, project) => {
  const linked = { memory: true, backup: false, server: { backedUp: 0, matchable: true }, ...sync };
  expect(nextStep(linked, { on: true, conversations: 2, ...project }).next?.command).toBe(command);
});

test('text holds no link, tag or icon once it is made plain', () => {
  const hostile = '[a](command:b) ![c](https://d) <b> $(bug) \\[';
  expect(plainMarkdown(hostile).replace(/\\./g, '')).toMatch(/^[a-z ]*$/);
  expect(plainMarkdown(hostile).replace(/\\(.)/g, '$1')).toBe(hostile);
  expect(plainLabel(hostile)).not.toMatch(/\]\(|\$\(/);
  expect(plainLabel(hostile).replaceAll('\u200b', '')).toBe(hostile);
});
