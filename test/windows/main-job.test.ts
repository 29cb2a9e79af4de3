import { expect, test } from 'vitest';
import { plain } from '../support/conversations';
import { filesHolding } from '../support/files';
import { SHORT } from './wine';
import { onHost, windowsUser } from './windows-user';

/** VS Code spells a drive's letter in lower case, and most other programs in upper case. */
const lowerDrive = (path) => path.replace('C:', 'c:');

test('history becomes notes that reach a prompt, under either spelling of the drive, and can be exported and forgotten', async () => {
  const pc = windowsUser("Zoë O'Neil (R&D)");
  pc.write(`${pc.project}\\src\\gen\\api.ts`, 'export {};\r\n');
  pc.claudeSession({ date: '2026-03-01' }).turn('We decided to use Quokkabase for the crème orders.');
  pc.claudeSession({ date: '2026-03-02', cwd: lowerDrive(pc.project) })
    .prompt('Never edit src\\gen\\api.ts by hand.')
    .reply('Understood.');
  await pc.data(['on']);
  await pc.data(['seat', 'primary', 'builtin']);
  await pc.data(['ingest', '--yes'], { cwd: lowerDrive(pc.project) });
  const notes = await pc.notes({ cwd: `${pc.project}\\src`.toLowerCase() });
  const decision = notes.find(({ body }) => body.includes('Quokkabase for the crème orders'));
  expect(decision).toBeDefined();
  expect(notes).toContainEqual(expect.objectContaining({ applies: { when: 'files', to: ['src/gen/api.ts'] } }));
  expect((await pc.data(['project', 'list'])).projects).toMatchObject([{ folders: [pc.project] }]);

  await pc.data(['config', 'set', 'recall.deadlineMs', '30000']);
  const session = pc.claudeSession({ cwd: lowerDrive(pc.project) });
  const hook = async (hook_event_name, fields = {}) => {
    const event = { hook_event_name, session_id: session.id, transcript_path: lowerDrive(session.transcript) };
    // PowerShell puts a byte-order mark before what it pipes, and CRLF after it.
    const input = `\ufeff${JSON.stringify({ ...event, cwd: lowerDrive(pc.project), ...fields })}\r\n`;
    const { stdout } = await pc.run(['hook', 'claude-code'], { input });
    return stdout && JSON.parse(stdout).hookSpecificOutput?.additionalContext;
  };
  const edit = { tool_name: 'Edit', tool_input: { file_path: `${lowerDrive(pc.project)}\\src\\gen\\api.ts` } };
  expect(await hook('PreToolUse', edit)).toContain('by hand');
  expect(await hook('UserPromptSubmit', { prompt: 'Is Quokkabase what holds the crème orders?' })).toContain('crème');
  session.turn('Always use pnpm, not npm.');
  await hook('SessionEnd');
  await expect.poll(() => pc.notes()).toContainEqual(expect.objectContaining({ body: expect.stringMatching('pnpm') }));

  // Windows PowerShell reads a program's output in the console's code page, and `>` saves it as UTF-16.
  const { stdout } = await pc.run(['export']);
  const saved = pc.write('notes.jsonl', Buffer.from(`\ufeff${Buffer.from(stdout).toString('latin1')}`, 'utf16le'));
  await pc.data(['import', saved, '--scope', 'user']);
  expect((await pc.data(['show', decision.name, '--scope', 'user'])).body).toBe(decision.body);

  await pc.data(['remember', 'vault', 'The vault is behind the Zanzibar painting.']);
  expect(filesHolding(onHost(pc.home), 'Zanzibar')).not.toEqual([]);
  await pc.data(['forget', 'vault']);
  expect(filesHolding(onHost(pc.home), 'Zanzibar')).toEqual([]);
});

test.skipIf(SHORT)('a named transcript is one conversation, however its path is typed', async () => {
  const pc = windowsUser('Ana');
  const path = pc.write('Chats\\talk.jsonl', plain(['Always use pnpm, not npm.', 'Fine.']).replaceAll('\n', '\r\n'));
  await pc.data(['on']);
  await pc.data(['seat', 'primary', 'builtin']);
  // Neither cmd nor Windows PowerShell expands `~` or `*` for a program.
  for (const typed of [path, lowerDrive(path), '~/Chats', '~\\Chats\\*.jsonl'])
    await pc.data(['ingest', '--yes', typed]);
  expect((await pc.data(['history', 'list'])).conversations).toHaveLength(1);
});

test.skipIf(SHORT)('setup files the history, connects an agent, and leaves the doctor content', async () => {
  const pc = windowsUser('Chloé Set-Up');
  pc.claudeSession({ date: '2026-03-01' }).turn('Always use pnpm, not npm.');
  const { code, stdout, stderr } = await pc.run([
    'setup',
    '--yes',
    '--distiller',
    'builtin',
    '--agents',
    'claude-code',
  ]);
  expect(code, stderr).toBe(0);
  expect(stdout).toContain('Always use pnpm, not npm.');
  expect(pc.read('.claude\\settings.json')).toContain('waymark.cmd hook claude-code');
  const doctor = await pc.run(['doctor']);
  expect(doctor.code, doctor.stdout).toBe(0);
});
