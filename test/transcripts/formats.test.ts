import { describe, expect, test } from 'vitest';
import { claude, codex, exchanges, keys, read, said, uuid } from './fixtures';

describe('Claude Code', () => {
  const call = (n: number, name: string, input = {}) =>
    claude(n, 'assistant', [{ type: 'tool_use', id: `c${n}`, name, input }]);
  const result = (n: number, block: object, extra = {}) =>
    claude(n, 'user', [{ type: 'tool_result', tool_use_id: `c${n - 1}`, ...block }], extra);
  const queue = (operation: string, content?: string) => ({
    type: 'queue-operation',
    sessionId: 'one',
    operation,
    content,
  });

  test('keeps only what the person typed, and marks a compaction', async () => {
    const reading = await read([
      claude(1, 'user', '<command-name>/plan</command-name><command-args>the cart</command-args>'),
      claude(2, 'user', 'An expanded command', { isMeta: true }),
      claude(3, 'user', 'A brief', { isSidechain: true }),
      claude(4, 'user', 'A summary', { isCompactSummary: true }),
      claude(5, 'user', '<bash-stdout>OUTPUT</bash-stdout>'),
      claude(6, 'user', '<ide_selection>code</ide_selection>Why is `<system-reminder>` here?'),
    ]);
    expect(said(reading)).toEqual(['user: /plan the cart', 'user: Why is `<system-reminder>` here?']);
    expect(reading.transcript).toMatchObject({ id: 'one', cwd: '/src/shop', compacted: 1, replying: true });
  });

  test('keeps queued words once, with the key that a fork gives them', async () => {
    const opening = claude(1, 'user', 'Start');
    const attachment = { type: 'attachment', attachment: { type: 'queued_command', prompt: 'Use tabs' } };
    const reading = await read([
      ...[queue('enqueue', 'Start'), queue('dequeue'), opening],
      ...[queue('enqueue', 'Use spa'), queue('popAll'), queue('enqueue', 'Use tabs'), queue('remove'), attachment],
    ]);
    expect(said(reading)).toEqual(['user: Start', 'user: Use tabs']);
    expect(keys(await read([opening, attachment]))).toEqual(keys(reading));
  });

  test('finds answers and feedback in tool results', async () => {
    const reading = await read([
      call(1, 'AskUserQuestion'),
      result(2, {}, { toolUseResult: { answers: { 'Which queue?': 'NATS' } } }),
      call(3, 'Write', { file_path: '/src/shop/a.ts' }),
      result(4, { is_error: true, content: "The user doesn't want to proceed. So the user said:\nPut it in lib" }),
    ]);
    expect(said(reading).slice(1)).toEqual([
      'user: Which queue?\nNATS',
      { name: 'Write', paths: ['a.ts'], declined: true },
      'user: Put it in lib',
    ]);
  });

  test('shows a call only when it is switched on or deliberate', async () => {
    const calls = ['Grep', 'Glob', 'mcp__waymark__remember'].map((name, n) =>
      call(n, name, { text: 'x '.repeat(2000) }),
    );
    const { transcript } = await read([...calls, claude(9, 'user', 'Stop')], { shownTools: new Set(['Grep']) });
    expect(transcript.messages.map(({ call }) => call?.shown?.length)).toEqual([2000, undefined, 2000, undefined]);
  });

  test('a resume that rewrites times and sessions keeps the keys', async () => {
    const copy = claude(1, 'user', [{ type: 'text', text: 'Hi' }], {
      sessionId: 'two',
      timestamp: '2026-04-01T00:00:00Z',
    });
    expect(keys(await read([copy]))).toEqual(keys(await read([claude(1, 'user', 'Hi')])));
  });
});

describe('plain', () => {
  const hello = { role: 'user', content: 'Hello' };

  test('a copy keeps its keys, and a repeated message is a new one', async () => {
    const original = keys(await read([hello, hello]));
    expect(new Set(original).size).toBe(2);
    expect(keys(await read(JSON.stringify({ messages: [hello, hello] }), {}, 'copy.json'))).toEqual(original);
  });

  test('a reused id loses nothing', async () => {
    const first = { ...hello, id: '1' };
    const readings = [
      await read([first]),
      await read([{ ...first, content: 'Bye' }]),
      await read([first], {}, 'b.jsonl'),
    ];
    expect(new Set(readings.flatMap(keys)).size).toBe(3);
  });

  test.each([
    ['2026-03-04 12:00:00+02:00', '2026-03-04T10:00:00.000Z'],
    ['4 March 2026 10:00', '2026-03-04T10:00:00.000Z'],
    [1772618400, '2026-03-04T10:00:00.000Z'],
    ['03/04/2026', undefined],
    ['2026-02-30', undefined],
  ])('the timestamp %s is %s', async (timestamp, at) => {
    const { transcript, warnings } = await read([{ ...hello, timestamp }]);
    expect(transcript.messages[0].at).toBe(at);
    expect(warnings).toHaveLength(at ? 0 : 1);
  });
});

describe('Codex', () => {
  const [header, ...rest] = exchanges('Build').codex;

  test('a fork that replays its parent shares its keys, and an unrelated conversation does not', async () => {
    const parent = keys(await read([header, ...rest]));
    const other = codex('session_meta', { id: 'two' });
    expect(keys(await read([other, header, ...rest]))).toEqual(parent);
    expect(keys(await read([other, ...rest])).filter((key) => parent.includes(key))).toEqual([]);
  });

  test('reads completed items, and the request after the editor context', async () => {
    const item = (type: string, text: string) =>
      codex('event_msg', { type: 'item_completed', item: { type, content: [{ type: 'Text', text }] } });
    const records = [
      item('UserMessage', '# Files mentioned\na.ts\n## My request for Codex:\nFix it'),
      item('AgentMessage', 'Fixed.'),
    ];
    expect(said(await read([header, ...records]))).toEqual(['user: Fix it', 'assistant: Fixed.']);
  });

  test('reads a file with no envelopes', async () => {
    const items = rest.filter(({ type }) => type === 'response_item').map(({ payload }) => payload);
    const reading = await read([{ id: 'one', timestamp: '2025-05-01T00:00:00Z', instructions: null }, ...items]);
    expect(said(reading)).toEqual(said(await read([header, ...rest])));
  });

  test("a subagent's file has no conversation", async () => {
    expect(await read([codex('session_meta', { id: 'x', source: { subagent: 'review' } }), ...rest])).toEqual({
      warnings: [],
    });
  });
});

test('Copilot: an export keeps file names, and skips buttons and @waymark', async () => {
  const request = (n: number, text: string, extra = {}) => ({
    requestId: `r${n}`,
    message: { text },
    response: [],
    ...extra,
  });
  const response = [
    { value: 'See ' },
    { kind: 'inlineReference', inlineReference: { path: '/src/a.ts' } },
    { value: '.' },
  ];
  const requests = [
    request(1, '@waymark hello', { response }),
    request(2, 'Where?'),
    request(3, '@agent Try Again', { confirmation: 'Try Again', response }),
  ];
  expect(said(await read(JSON.stringify({ requests }, null, 2)))).toEqual(['user: Where?', 'assistant: See `a.ts`.']);
});

test('Gemini: the old shape has the keys of the new, and a failed command is no success', async () => {
  const result = [{ functionResponse: { response: { output: 'Output: no\nExit Code: 2' } } }];
  const toolCalls = [{ id: 'c', name: 'run_shell_command', args: { command: 'make' }, status: 'success', result }];
  const messages = [
    { id: uuid(1), type: 'user', content: 'Build\n--- Content from referenced files ---\nFILE' },
    { id: uuid(2), type: 'gemini', content: '', toolCalls },
  ];
  const reading = await read(JSON.stringify({ sessionId: 'one', projectHash: 'abc', messages }, null, 2));
  expect(said(reading)).toEqual(['user: Build', { name: 'run_shell_command', command: 'make', ok: false }]);
  expect(keys(reading)).toEqual(keys(await read(exchanges('Build').gemini)).slice(0, 2));
});
