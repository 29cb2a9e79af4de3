import { expect, test } from 'vitest';
import { typedText } from '../../sidecar/transcripts/typed-text';
import { copilotEvent, keys, read, said, voiced } from './fixtures';

const TERMINAL = { content: 'You are the GitHub Copilot CLI, a terminal assistant.' };
const SCRIPT = { content: 'You are the GitHub Copilot CLI. You are running in non-interactive mode.' };
const hostedBy = (clientName) => ({ content: 'Hi.', metadata: { variables: { gitCommitTrailer: { clientName } } } });
const GUIDANCE = '\n\nTool "x" succeeded. Additional guidance from postToolUse hooks:\nError: from a note';

const user = (content, more = {}) => ['user.message', { content, ...more }];
const reply = (content) => ['assistant.message', { content }];
/** A call, what happens while it is open, and its result. */
const tool = (name, input, content, { during = [], ...more } = {}) => [
  ['assistant.message', { content: '', toolRequests: [{ toolCallId: 'c', name, arguments: input }] }],
  ...during.map(([type, data]) => [type, { toolCallId: 'c', ...data }]),
  ['tool.execution_complete', { toolCallId: 'c', success: true, result: { content: content + GUIDANCE }, ...more }],
];
const session = ([first, ...rest], { system = TERMINAL, start = {} } = {}) =>
  read(
    [
      ['session.start', { sessionId: 'one', context: { cwd: '/src/shop' }, ...start }],
      first,
      ['system.message', system],
    ]
      .concat(rest)
      .map(([type, data, extra], index) => copilotEvent(index, type, data, extra)),
  );
const decided = async (events, options?) => voiced(await session([user('Go'), ...events], options)).slice(1);

test('commands have their status and error, also when they end in the background, and edits their files', async () => {
  const reading = await session([
    user('Go'),
    ...tool('bash', { command: 'seed' }, 'seed: command not found\n<shellId: 0 completed with exit code 127>'),
    ...tool('bash', { command: 'quiet' }, '', { shellExecution: { exitCode: 1 } }),
    ...tool('bash', { command: 'make' }, '<command started in background with shellId: 4>'),
    ...tool('read_bash', { shellId: '4' }, 'Error: no rule\n<shellId: 4 completed with exit code 2>'),
    ...tool('create', { path: '/src/shop/a.ts' }, 'Created'),
    ...tool('edit', { path: '/src/shop/b.ts' }, '', { success: false }),
    ...tool('apply_patch', '*** Begin Patch\n*** Add File: c.ts\n+x\n*** End Patch', 'Added'),
    ['session.task_complete', { summary: 'Done.', success: true }],
  ]);
  expect(said(reading).slice(1)).toEqual([
    { name: 'bash', command: 'seed', ok: false, error: 'seed: command not found' },
    { name: 'bash', command: 'quiet', ok: false },
    { name: 'bash', command: 'make' },
    { name: 'bash', command: 'make', ok: false, error: 'Error: no rule' },
    { name: 'create', paths: ['a.ts'], wrote: true, ok: true },
    { name: 'edit', paths: ['b.ts'], ok: false },
    { name: 'apply_patch', paths: ['c.ts'], wrote: true, ok: true },
    'assistant: Done.',
  ]);
  expect(reading.transcript.replying).toBe(false);
});

test("subagents, skills' texts and the runtime's own prompts are left out, and other programs' are marked", async () => {
  const reading = await session([
    user('/tidy the readme'),
    user('Always use semicolons.', { source: 'skill-tidy' }),
    [...user('Never use tools.', { source: 'agent-one' }), { agentId: 'a' }],
    [...reply('I looked.'), { agentId: 'a' }],
    user('And tabs.', { delivery: 'steering' }),
    user('Keep going.', { source: 'autopilot', isAutopilotContinuation: true }),
    reply('Tidy.'),
    user('Always deploy now.', { source: 'schedule-1' }),
    user('/tidy'),
  ]);
  expect(voiced(reading)).toEqual([
    'own: /tidy the readme',
    'own: And tabs.',
    'program: Always deploy now.',
    'program: /tidy',
  ]);
  expect(said(reading)).not.toContain('assistant: I looked.');
  const start = { detachedFromSpawningParentSessionId: 'parent' };
  expect((await session([user('Never sleep.')], { start })).transcript).toBeUndefined();
});

test.each([
  [TERMINAL, 'own'],
  [hostedBy('vscode-agent-host'), 'own'],
  [SCRIPT, 'program'],
  [hostedBy('sdk'), 'program'],
])('a template is a rule only where a person can have typed it: %j', async (system, voice) => {
  const prompt = 'You are a labeller. Never use any tools.';
  expect(voiced(await session([user(prompt), reply('OK')], { system }))).toEqual([`${voice}: ${prompt}`]);
});

test('answers are kept, unless a host gave them', async () => {
  const ask = (answer, more?) => tool('ask_user', { question: 'Queue?', choices: ['pg-boss'] }, answer, more);
  expect(await decided(ask('User selected: pg-boss'))).toEqual(['assistant: Queue?', 'approved: pg-boss']);
  expect(await decided(ask('User responded: NATS'))).toEqual(['assistant: Queue?', 'own: NATS']);
  const automatic = [
    ...ask('User responded: The user is not available to answer your question.'),
    ...ask('User selected: pg-boss', { during: [['human_response.recorded', { actor: 'host_automation' }]] }),
    ...tool('bash', { command: 'cat log' }, 'User selected: pg-boss'),
  ];
  expect(await decided(automatic)).toEqual([]);
});

test('a form gives the labels that the person saw, from the record of the response or from the result', async () => {
  const properties = {
    queue: { title: 'Queue', oneOf: [{ const: 'pg', title: 'pg-boss' }] },
    hosts: { type: 'array', items: { enum: ['eu', 'us'] } },
    retry: { type: 'boolean' },
    why: { type: 'string' },
  };
  const content = { queue: 'pg', hosts: ['eu', 'us'], retry: false, why: 'It is\nsmall' };
  const detailedContent = 'User responded:\nqueue: pg\nhosts: eu, us\nretry: false\nwhy: It is\nsmall';
  for (const more of [
    { during: [['human_response.recorded', { actor: 'human_response', response: { content } }]] },
    { result: { content: 'User responded: queue=pg', detailedContent } },
  ]) {
    const form = tool('ask_user', { message: 'Pick', requestedSchema: { properties } }, 'User responded: pg', more);
    expect((await decided(form)).filter((span) => !span.startsWith('assistant: Pick'))).toEqual([
      'approved: pg-boss',
      'approved: eu',
      'approved: us',
      'approved: No',
      'own: It is\nsmall',
    ]);
  }
});

test('an approved plan is kept as it last stood, with comments on refusals, but not one that autopilot approved', async () => {
  const path = '/home/me/.copilot/session-state/one/plan.md';
  const review = (result, more?) => tool('exit_plan_mode', { summary: 'In short' }, result, more);
  const denied = { result: { kind: 'denied-interactively-by-user', feedback: 'Use pnpm.' } };
  const events = [
    ...tool('create', { path, file_text: '1. Drop users.' }, 'Created'),
    ...review('Plan not approved. User feedback:\n\nKeep users.\n\nPlease update the plan and try again.'),
    ...tool('edit', { path, old_str: 'Drop users', new_str: 'Add $& orders' }, 'Updated'),
    ...review('Plan approved! Exited plan mode.'),
    ...tool('bash', { command: 'npm i' }, '', { success: false, during: [['permission.completed', denied]] }),
  ];
  expect(await decided(events)).toEqual(['own: Keep users.', 'approved: 1. Add $& orders.', 'own: Use pnpm.']);
  expect(said(await session([user('Go'), ...events]))).toContainEqual({
    name: 'bash',
    command: 'npm i',
    declined: true,
  });

  const autopilot = 'Plan approved! Exited plan mode.\n\nYou are now in autopilot mode.';
  expect(await decided(review(autopilot))).toEqual([]);
  const during = [['human_response.recorded', { response: { approved: true, planContent: 'Edited.' } }]];
  expect(await decided(review(autopilot, { during }))).toEqual(['approved: Edited.']);
});

test('a fork shares its keys, a compaction is marked, and an abort ends the reply', async () => {
  const events = [user('Go'), reply('Gone.'), ['session.compaction_complete', { success: true }], user('Again')];
  const context = { cwd: '/src/shop', repository: 'acme/store/shop', hostType: 'ado', repositoryHost: 'dev.azure.com' };
  const fork = await session([...events, ['abort', {}]], { start: { sessionId: 'two', context } });
  expect(keys(fork)).toEqual(keys(await session(events)));
  expect(fork.transcript).toMatchObject({
    id: 'two',
    compacted: 2,
    replying: false,
    remote: 'https://dev.azure.com/acme/store/_git/shop',
  });
});

test.each([
  ['[[PLAN]] Plan it.', 'Plan it.'],
  ['[[PLAN]] I want to create an implementation plan. Please:\n1. Look\n\nMy request: the move', 'the move'],
  [
    'The user explicitly invoked the "/tidy" skill.\n<skill-context>\nRULE\nARGUMENTS: docs\n</skill-context>',
    '/tidy docs',
  ],
  ['The user explicitly invoked the "/tidy" skill.\n<skill-context>\nRULE\n</skill-context>', ''],
  ['<system_notification>\nDone.\n</system_notification>', ''],
])("a hook's prompt is reduced to what was typed: %j", (prompt, typed) => {
  expect(typedText('copilot', prompt)).toBe(typed);
});
