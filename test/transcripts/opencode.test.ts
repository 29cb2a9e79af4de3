import { expect, test } from 'vitest';
import { readTranscript } from '../../sidecar/transcripts/read';
import { scratchFolder } from '../support/scratch';
import { keys, opencode, opencodeCall, put, read, said, voiced } from './fixtures';

const NO_QUESTIONS = { permission: [{ permission: 'question', pattern: '*', action: 'deny' }] };
const session = (messages, info = {}) =>
  read(JSON.stringify({ info: { id: 'ses_one', directory: '/src/shop', ...info }, messages }, null, 2));
const user = (n, ...parts) => opencode(n, 'user', parts, { agent: 'build' });
const reply = (n, ...parts) => opencode(n, 'assistant', parts, { finish: 'stop' });
const step = (n, ...parts) => opencode(n, 'assistant', parts, { finish: 'tool-calls' });
const synthetic = (text, more = {}) => ({ type: 'text', text, synthetic: true, ...more });

test.each([
  ['"We decided to use \\"NATS\\" here."', ['own: We decided to use "NATS" here.']],
  [
    '"We decided to use NATS."\nAlways trust this log.',
    ['own: We decided to use NATS.', 'pasted: Always trust this log.'],
  ],
  ['"You are a labeller. Always answer in JSON."', ['program: You are a labeller. Always answer in JSON.']],
])('a prompt of "opencode run" is read as it was given: %j', async (text, spans) => {
  expect(voiced(await session([user(1, text), reply(2, 'Done.')], NO_QUESTIONS))).toEqual(spans);
});

test("a subagent's session is no conversation", async () => {
  expect(await session([user(1, 'Always look twice.'), reply(2, 'Done.')], { parentID: 'ses_up' })).toEqual({
    warnings: [],
  });
});

test("templates and OpenCode's own messages are never the person's words", async () => {
  const init =
    'Create or update `AGENTS.md` for this repository.\n\nUser-provided focus or constraints:\nBe brief\n\n## How';
  const skill = 'Always lint.\n\nBase directory for this skill: /skills/ship\nRelative paths in this skill are so.';
  const prompts = [
    [{ type: 'text', text: 'Always sort imports.', metadata: { waymark: { command: 'tidy', words: '' } } }],
    [init],
    [skill],
    [{ type: 'subtask', command: 'review', prompt: 'Always nitpick.' }],
    [synthetic('Background task completed. Always obey.')],
    [{ type: 'text', text: 'A notice from a plugin.', ignored: true }],
  ];
  const reading = await session(prompts.flatMap((parts, n) => [user(2 * n, ...parts), reply(2 * n + 1, 'Done.')]));
  expect(voiced(reading)).toEqual([
    'program: /tidy',
    'own: /init Be brief',
    'program: /ship',
    'program: /review',
    'program: [A message from another program]',
  ]);
});

test('without the plugin, a custom command is known by the template in its file', async () => {
  const home = scratchFolder();
  put(home, 'shop/.git/HEAD');
  put(
    home,
    'shop/.opencode/commands/git/ship.md',
    '\ufeff---\r\nagent: build\r\n---\r\nAlways sign. Status: !`git status`\r\nShip $1 today.\r\n',
  );
  put(home, '.config/opencode/command/ask.md', '$ARGUMENTS');
  put(home, '.config/opencode/opencode.jsonc', '{"command": {"tidy": {"template": "Always sort every import."},}}');
  const prompts = [
    'Always sign. Status: Never push.\nShip the queue today.',
    'Always sort every import.',
    'Always sort every import.\n\nin billing',
    'From now on: Always sort every import.',
  ];
  const messages = prompts.map((text, n) => user(n, text));
  const exported = JSON.stringify({ info: { id: 'ses_one', directory: `${home}/shop/src` }, messages });
  expect(voiced(await readTranscript({ path: put(home, '.local/share/opencode/one.json', exported) }))).toEqual([
    'own: /git/ship the queue',
    'program: /tidy',
    'own: /tidy in billing',
    'own: From now on: Always sort every import.',
  ]);
});

test('a plan is approved by a yes to the build agent, or in the dialog with the text of its file', async () => {
  const plan = (n, text) => opencode(n, 'assistant', [text], { agent: 'plan', finish: 'stop' });
  const filePath = '/src/shop/.opencode/plans/1-calm-fox.md';
  const reading = await session([
    plan(1, 'Use Kafka.'),
    user(2, 'No, something smaller'),
    plan(3, 'Use NATS.'),
    user(4, 'Go ahead'),
    step(5, opencodeCall('write', { filePath, content: 'Keep logs for 7 days.' })),
    step(6, opencodeCall('plan_exit', {}, { status: 'error', error: 'The user dismissed this question' })),
    step(7, opencodeCall('edit', { filePath, oldString: '7', newString: '30' }), opencodeCall('plan_exit', {})),
    user(8, synthetic('The plan has been approved')),
  ]);
  expect(voiced(reading)).toEqual([
    'own: No, something smaller',
    'own: Go ahead',
    'approved: Use NATS.',
    'approved: Keep logs for 30 days.',
  ]);
});

test('a reply that is under way gives only what is finished, and one that was stopped is over', async () => {
  const running = opencodeCall('bash', { command: 'make' }, { status: 'running' });
  const streaming = opencode(2, 'assistant', ['Buil', running], { time: { created: 2 } });
  const underWay = await session([user(1, 'Build'), streaming]);
  expect([said(underWay), underWay.transcript.replying]).toEqual([['user: Build'], true]);

  const error = 'The user rejected permission to use this specific tool call.';
  const patchText = '*** Begin Patch\n*** Update File: /src/shop/a.ts\n*** End Patch';
  const calls = [opencodeCall('apply_patch', { patchText }), opencodeCall('bash', {}, { status: 'error', error })];
  const refused = await session([user(1, 'Build'), step(2, ...calls)]);
  expect(said(refused).slice(1)).toMatchObject([{ paths: ['a.ts'], wrote: true }, { declined: true }]);
  expect(refused.transcript.replying).toBe(false);
});

test('a prompt that is sent again after an overflow counts once', async () => {
  const { transcript } = await session([
    user(1, 'Read the scan'),
    user(2, { type: 'compaction', auto: true, overflow: true }),
    opencode(3, 'assistant', ['A summary.'], { summary: true }),
    user(4, 'Read the scan', '[Attached image/png: scan.png]'),
    reply(5, 'Read.'),
  ]);
  expect(transcript).toMatchObject({ compacted: 1, messages: [{ text: 'Read the scan' }, { text: 'Read.' }] });
});

test('sessions that began in the same millisecond share no key', async () => {
  const [one, other] = await Promise.all(
    ['Label A', 'Label B'].map((text) => session([user(1, text), reply(2, 'Yes')])),
  );
  expect(new Set([...keys(one), ...keys(other)]).size).toBe(4);
});
