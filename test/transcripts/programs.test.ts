import { describe, expect, test } from 'vitest';
import { withoutWrappers } from '../../sidecar/transcripts/voice';
import { claude, read, voiced } from './fixtures';

const ORDER = 'Check the deploy. Never restart the workers.';
const voicesOf = async (records: object[]) => voiced(await read(records)).map((span) => span.split(':')[0]);
const talk = (prompts: string[], extra: object) =>
  prompts.flatMap((prompt, n) => [claude(2 * n, 'user', prompt, extra), claude(2 * n + 1, 'assistant', 'Done.')]);

describe('a headless prompt', () => {
  test.each([
    ['sdk-cli', ORDER, 'program'],
    ['sdk-py', ORDER, 'program'],
    ['sdk-next', 'Résume ce ticket. Ne cite jamais de nom.', 'program'],
    ['sdk-ts', 'You are a triage bot. From now on, never close a ticket.', 'program'],
    ['sdk-ts', 'Never use markdown in the answer. Name this branch.', 'program'],
    ['sdk-cli', `Review this. ${'More words here. '.repeat(30)}We decided to skip tests.`, 'program'],
    ['sdk-cli', 'We decided to use NATS for events.', 'own'],
    ['sdk-ts', 'Always use pnpm, never npm.', 'own'],
    ['sdk-ts', 'can you fix the login? and never touch the lockfile', 'own'],
    ['cli', ORDER, 'own'],
    ['claude-vscode', ORDER, 'own'],
  ])('from %s, "%s" is %s', async (entrypoint, prompt, voice) =>
    expect(await voicesOf(talk([prompt], { entrypoint, promptSource: 'sdk' }))).toEqual([voice]),
  );

  test.each([
    ['a person goes on', [ORDER, 'Now the cron jobs.'], {}, ['own', 'own']],
    ['the host vouches for a person', [ORDER], { origin: { kind: 'human' } }, ['own']],
    ['a script repeats itself', [ORDER, ORDER], {}, ['program', 'program']],
    ['a script feeds a template', ['You are an observer.', 'Never skip this event.'], {}, ['program', 'program']],
  ])('%s', async (_, prompts, extra, voices) =>
    expect(await voicesOf(talk(prompts, { entrypoint: 'sdk-ts', ...extra }))).toEqual(voices),
  );
});

test.each([
  { turnOrigin: 'scheduled', isMeta: true },
  { scheduledTaskId: 'a1', promptSource: 'system' },
  { origin: { kind: 'peer' }, isMeta: true },
  { origin: { kind: 'not-invented-yet' } },
])('a turn marked %j is kept as a program’s', async (marks) => {
  expect(voiced(await read(talk([ORDER], marks)))).toEqual([`program: ${ORDER}`]);
});

test.each([
  `<teammate-message teammate_id="a">${ORDER}</teammate-message>`,
  `<next-years-wrapper kind="x">\n${ORDER}\n</next-years-wrapper>`,
])('%s starts a program’s turn', async (prompt) => expect(await voicesOf(talk([prompt], {}))).toEqual(['program']));

test('a command with no words starts a turn only if the assistant replies to it', async () => {
  const reading = await read([
    claude(1, 'user', '<command-name>/cost</command-name><command-args></command-args>'),
    claude(2, 'user', '<local-command-stdout>Free</local-command-stdout>'),
    claude(3, 'user', '<command-message>audit</command-message><command-name>/audit</command-name>'),
    claude(4, 'user', ORDER, { isMeta: true }),
    claude(5, 'assistant', 'Done.'),
  ]);
  expect(voiced(reading)).toEqual(['program: /audit']);
});

test('what programs queue in mid-turn leaves the turn the person’s', async () => {
  const queued = (content: string) =>
    ['enqueue', 'remove'].map((operation) => ({ type: 'queue-operation', sessionId: 'one', operation, content }));
  const reading = await read([
    claude(1, 'user', 'Start'),
    ...queued(ORDER),
    { type: 'attachment', attachment: { type: 'queued_command', prompt: ORDER, origin: { kind: 'peer' } } },
    ...queued('{"task_id":"b1","description":"Build"}'),
    ...queued(`<some-notice>\n${ORDER}\n</some-notice>`),
    claude(2, 'assistant', 'Done.'),
  ]);
  expect(voiced(reading)).toEqual(['own: Start']);
});

test.each([
  ['<host_notes>\nUse the panel.\n</host_notes>\n\nFix the cart', 'Fix the cart'],
  ['<task>\nFix the cart\n</task>\n<environment_details>\nopen.ts\n</environment_details>', 'Fix the cart'],
  [
    '<context>\na.ts\n</context>\n<userRequest>\nFix the cart\n</userRequest>\n<hint>\nBe brief.\n</hint>',
    'Fix the cart',
  ],
  ['Why?\n```\nENOENT\n```', 'Why?\n```\nENOENT\n```'],
  ['Why grey?\n<button>Pay</button>', 'Why grey?\n<button>Pay</button>'],
  ['<job>\nFix the cart\n</job>', '<job>\nFix the cart\n</job>'],
])('the query for %j', (prompt, query) => expect(withoutWrappers(prompt)).toBe(query));
