import { expect, test } from 'vitest';
import { toTsv } from '../../sidecar/clients/cli/views/verify-table';
import { claudeSession } from '../support/conversations';
import { waymark } from '../support/waymark';

test('columns line up when cells hold wide characters', async () => {
  const box = waymark();
  await box.data(['remember', '数据库', 'We use Postgres.']);
  await box.data(['remember', 'database', 'We use Postgres.']);
  const { stdout } = await box.run(['list']);
  expect(stdout).toMatch(/^数据库 {4}fact/m);
  expect(stdout).toMatch(/^database {2}fact/m);
});

test('a first run points to set-up, episodes and new rules, and the trail says when a walk has no notes left', async () => {
  const box = waymark();
  expect((await box.run(['status'])).stdout).toContain('"waymark setup" turns it on');
  claudeSession(box, { date: '2026-03-04' })
    .prompt('Always use pnpm to install packages.')
    .tool('Edit', { file_path: `${box.project}/package.json` })
    .reply('Changed the install script to pnpm.');
  const { stdout } = await box.run(['setup', '--yes', '--distiller', 'builtin', '--agents', 'none']);
  expect(stdout).toMatch(/list --kind episode" shows the 1 episode[^]*"waymark review".* 1 new rule/);
  await box.data(['forget', ...(await box.names())]);
  expect((await box.run(['trail'])).stdout).toContain(': no notes left; ');
});

test('standard input honours a byte-order mark, and text in another encoding is refused', async () => {
  const box = waymark();
  const body = 'The office is in Zürich.';
  for (const encoding of ['utf8', 'utf16le']) {
    const input = Buffer.from(`\ufeff${body}`, encoding);
    expect(await box.data(['remember', encoding, '-'], { input })).toMatchObject({ body });
  }
  expect(await box.error(['remember', 'latin', '-'], { input: Buffer.from(body, 'latin1') })).toMatchObject({
    code: 'bad-input',
    message: expect.stringContaining('Standard input is not valid UTF-8'),
  });
  expect((await box.names()).sort()).toEqual(['utf16le', 'utf8']);
});

test('moving a model to another host names every option for its key', async () => {
  const box = waymark();
  await box.data(['model', 'add', 'm', '--base-url', 'http://127.0.0.1:1/v1', '--model', 'x', '--key-stdin'], {
    input: 'secret',
  });
  const { message } = await box.error(['model', 'edit', 'm', '--base-url', 'http://localhost:2/v1']);
  expect(message).toMatch(/--keep-key.*--no-key.*--key-stdin/);
});

test("verify's table keeps a prompt as text in a spreadsheet", () => {
  const cells = {
    '=1+1': "'=1+1",
    '@SUM(A1)': "'@SUM(A1)",
    '\t-x': "'-x",
    '＋1': "'＋1",
    '"quoted" start': `'"quoted" start`,
    '3/4': "'3/4",
    TRUE: "'TRUE",
    'say "hi"\tand\r\ngo': 'say "hi" and go',
  };
  const rows = Object.keys(cells).map((prompt) => ({ prompt, notes: [], tokensWith: 2, tokensWithout: 1 }));
  const [header, ...lines] = toTsv({ rows, summary: {} })
    .split('\n')
    .map((line) => line.split('\t'));
  expect(lines.map((line) => line[header.indexOf('prompt')])).toEqual(Object.values(cells));
});

test('a failure names its fix once, as text and under --json, where the structured fix is beside it', async () => {
  const box = waymark();
  const error = await box.error(['watch']);
  const message = 'Memory is not on here. Run "waymark on" in the project.';
  expect(error).toEqual({ exit: 1, code: 'memory-off', message, fix: { action: 'turn-on' } });
  expect((await box.run(['watch'])).stderr).toBe(`waymark: ${message}\n`);
});
