import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseLabels } from '../../sidecar/verify/labels';
import { jsonLines, plain } from '../support/conversations';
import { notesReply, scriptedModel } from '../support/scripted-model';
import { waymark } from '../support/waymark';

const REFUNDS = 'Why are refund amounts rounded half-even in the export?';

/** Two older conversations and a newest, whose file name sorts first. */
function history() {
  const box = waymark();
  box.write(
    'history/b.jsonl',
    plain(['From now on, refund amounts must be rounded half-even in src/export.ts.', 'Understood.'], '2026-01-01'),
  );
  box.write('history/c.jsonl', plain(['Hello', 'Hi'], '2026-01-02'));
  const prompts = [
    '=HYPERLINK("x")\tand\nrename the header stylesheet for the landing page',
    REFUNDS,
    `Again: ${REFUNDS}`,
  ];
  box.write(
    'history/007.jsonl',
    plain(
      prompts.flatMap((prompt) => [prompt, 'Done.']),
      '2026-01-03',
    ),
  );
  return { box, verify: (...args) => box.run(['verify', '--session', '../history', ...args]) };
}

function rowsOf(tsv) {
  const [header, ...rows] = tsv
    .slice(0, -1)
    .split('\n')
    .map((line) => line.split('\t'));
  for (const row of rows) expect(row).toHaveLength(header.length);
  return rows.map((row) => Object.fromEntries(header.map((name, at) => [name, row[at]])));
}

test('verify replays the newest conversations on a fresh home, and its table comes back as labels', async () => {
  const { box, verify } = history();
  const { code, stdout, stderr } = await verify();
  expect(code).toBe(0);
  const rows = rowsOf(stdout);
  expect(rows).toMatchObject([
    {
      conversation: "'007",
      turn: '1',
      recalled: '0',
      tokens_added: '0',
      prompt: expect.stringMatching(/^'=HYPERLINK/),
    },
    { turn: '2', recalled: '1', matched: '1', clean: 'yes', relevant: '' },
    { turn: '3', recalled: '0' },
  ]);
  expect(Number(rows[1].tokens_added)).toBeGreaterThan(20);
  expect(stderr).toMatch(/filed 2 conversations[^]*1 of 3 \(33.3%\)[^]*does not say whether the notes were right/);
  expect(stderr).toContain(rows[0].checksum);
  expect(readdirSync(join(box.home, 'verify'))).toEqual([]);
  expect((await box.data(['project', 'list'])).projects).toEqual([]);

  const filled = stdout
    .split('\n')
    .map((line, at) => (at === 2 ? line.replace(/\t{4}$/, '\tyes\tno\tpass\tfail') : line));
  const labelled = await verify('--labels', box.write('labels.tsv', filled.join('\r\n')), '--min', '90%', '--json');
  expect(labelled.code).toBe(0);
  expect(JSON.parse(labelled.stdout).data.summary).toMatchObject({
    relevance: { count: 1, of: 1 },
    incorrectReuse: { count: 0, of: 1 },
    outcomes: { with: { rate: 1 }, without: { rate: 0 } },
  });

  box.append('history/c.jsonl', '\n');
  const below = await verify('--min', '0.5');
  expect(below.code).toBe(3);
  expect(rowsOf(below.stdout)[0].checksum).not.toBe(rows[0].checksum);
  expect(await box.error(['verify', '--session', '../history/c.jsonl'])).toMatchObject({ exit: 1, code: 'bad-input' });
  expect(await box.error(['verify', '--session', '../history', '--min', '70'])).toMatchObject({ exit: 2 });
});

test('a judge is asked about each block and billed, and a broken one gives no accuracy', async () => {
  const { box, verify } = history();
  let verdict: string | object = 'Here it is: {"relevant": false, "incorrect": true}';
  const model = await scriptedModel(({ system, newTurns }) => {
    if (system.includes('"relevant"')) return verdict;
    return notesReply(
      ...(newTurns.includes('refund')
        ? [{ name: 'refund-rounding', body: 'Refund amounts are rounded half-even in the export.' }]
        : []),
    );
  });
  await box.data([
    'model',
    'add',
    'mock',
    '--base-url',
    model.url,
    '--model',
    'mock',
    '--price-in',
    '1',
    '--price-out',
    '1',
  ]);

  const judged = await verify('--distiller', 'mock', '--judge', 'mock', '--min', '0.1', '--json');
  expect(judged.code).toBe(3);
  const { summary } = JSON.parse(judged.stdout).data;
  expect(summary).toMatchObject({ relevance: { rate: 0 }, incorrectReuse: { rate: 1 }, bill: { calls: 3 } });
  expect(summary.bill.usd).toBeCloseTo(360e-6, 9);
  expect(JSON.stringify(await box.data(['usage']))).toContain('verify');

  verdict = { status: 401, error: 'bad key' };
  const broken = await verify('--judge', 'mock');
  expect(broken.code).toBe(1);
  expect(rowsOf(broken.stdout)[1]).toMatchObject({ recalled: '1', relevant: '' });
});

test('labels are read as JSON Lines or as a spreadsheet saves them, and a bad one names its line', () => {
  const expected = [{ conversation: 'a, b', turn: 2, verdicts: { relevant: true, outcomeWith: false } }];
  const forms = [
    jsonLines([{ conversation: 'a, b', turn: 2, relevant: true, outcome_with: 'fail', incorrect: null }]),
    'Conversation,Turn,Prompt,Relevant,Outcome with\r\n"a, b",2,"two\r\nlines ""quoted""",TRUE,0\r\n"a, b",3,,,\r\n',
    'My labels\n\nconversation;turn;relevant;outcome_with\na, b;2;Yes;no',
  ];
  for (const form of forms) expect(parseLabels(form, 'labels')).toMatchObject(expected);
  expect(() => parseLabels('conversation\tturn\trelevant\na\t1\tyes\na\t2\tmaybe', 'labels')).toThrow(
    /line 3 has "maybe"/,
  );
  expect(() => parseLabels('nothing here', 'labels')).toThrow(/no label/);
});
