import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readTranscript } from '../../sidecar/transcripts/read';
import type { ReadResult, ReadOptions } from '../../sidecar/transcripts/transcript';
import { spansOf } from '../../sidecar/transcripts/voice';

export const uuid = (n: number) => `00000000-0000-4000-8000-${String(n).padStart(12, '0')}`;
export const jsonLines = (records: unknown[]) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

export function read(content: unknown[] | string | Buffer, options?: ReadOptions, name = 'talk.jsonl') {
  return readTranscript({ bytes: Buffer.from(Array.isArray(content) ? jsonLines(content) : content), name }, options);
}

export const said = ({ transcript }: ReadResult) =>
  transcript?.messages.map(({ role, text, call }) => call ?? `${role}: ${text}`) ?? [];
/** Each span of the `user` messages, as "voice: text". */
export const voiced = ({ transcript }: ReadResult) =>
  (transcript?.messages ?? [])
    .filter(({ role }) => role === 'user')
    .flatMap((message) => spansOf(message).map(({ voice, text }) => `${voice}: ${text.trim()}`));
export const keys = ({ transcript }: ReadResult) => transcript?.messages.map(({ key }) => key) ?? [];

export function put(folder: string, name: string, content = '') {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

export const claude = (n: number, type: string, content: unknown, extra = {}) => ({
  type,
  uuid: uuid(n),
  sessionId: 'one',
  cwd: '/src/shop',
  timestamp: '2026-03-04T10:00:00.000Z',
  message: { id: `reply-${n}`, role: type, content },
  ...extra,
});
export const codex = (type: string, payload: object) => ({ timestamp: '2026-03-04T10:00:00.000Z', type, payload });
export const copilotEvent = (n: number, type: string, data: object, extra = {}) => ({
  type,
  data,
  id: uuid(n),
  timestamp: '2026-03-04T10:00:00.000Z',
  ...extra,
});

export const cursor = (role: string, ...content: unknown[]) => ({
  role,
  message: { content: content.map((part) => (typeof part === 'string' ? { type: 'text', text: part } : part)) },
});
export const cursorQuery = (text: string, time = 'Wednesday, Mar 4, 2026, 11:00 AM (UTC+1)') =>
  cursor('user', `<timestamp>${time}</timestamp>\n<user_query>\n${text}\n</user_query>`);

/** An OpenCode message, at a time that stands for its id too. A part that is a string is its text. */
export const opencode = (n: number, role: string, parts: unknown[], info = {}) => ({
  info: { id: `msg_${n}`, role, time: { created: 1772618400000 + n, completed: 1772618409000 }, ...info },
  parts: parts.map((part, index) => ({
    id: `prt_${n}_${index}`,
    ...(typeof part === 'string' ? { type: 'text', text: part } : part),
  })),
});
export const opencodeCall = (tool: string, input: object, state = {}) => ({
  type: 'tool',
  tool,
  state: { status: 'completed', input, output: 'OUTPUT', ...state },
});

/** The same exchange in every format, with `prompt` as the person's words. */
export const exchanges = (prompt: string) => ({
  plain: [
    { role: 'system', content: 'Be brief.' },
    { role: 'User', content: prompt },
    { role: 'assistant', tool_calls: [{ id: 'c', function: { name: 'bash', arguments: '{"command":"make"}' } }] },
    { role: 'tool', tool_call_id: 'c', exit_code: 0, content: 'OUTPUT' },
    { role: 'ASSISTANT', content: [{ type: 'text', text: 'Built.' }] },
  ],
  'claude-code': [
    { type: 'summary', summary: 'A title', leafUuid: uuid(9) },
    claude(1, 'user', prompt),
    claude(2, 'assistant', [{ type: 'tool_use', id: 'c', name: 'Bash', input: { command: 'make' } }]),
    claude(3, 'user', [{ type: 'tool_result', tool_use_id: 'c', content: 'OUTPUT' }]),
    claude(4, 'assistant', [{ type: 'text', text: 'Built.' }]),
  ],
  codex: [
    codex('session_meta', { id: 'one', cwd: '/src/shop', git: { repository_url: 'https://me:pw@example.test/shop' } }),
    codex('response_item', { type: 'message', role: 'user', content: [{ type: 'input_text', text: prompt }] }),
    codex('event_msg', { type: 'user_message', message: prompt }),
    codex('response_item', {
      type: 'function_call',
      call_id: 'c',
      name: 'shell',
      arguments: '{"command":["bash","-lc","make"]}',
    }),
    codex('response_item', { type: 'function_call_output', call_id: 'c', output: 'Exit code: 0\nOutput:\nOUTPUT' }),
    codex('event_msg', { type: 'agent_message', message: 'Built.' }),
    codex('response_item', { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Built.' }] }),
  ],
  copilot: [
    { kind: 0, v: { sessionId: 'one', requests: [] } },
    {
      kind: 2,
      k: ['requests'],
      v: [{ requestId: 'r', message: { text: prompt }, response: [{ value: 'Bui' }], modelState: { value: 0 } }],
    },
    {
      kind: 2,
      k: ['requests', 0, 'response'],
      i: 0,
      v: [
        {
          kind: 'toolInvocationSerialized',
          toolId: 'run_in_terminal',
          toolSpecificData: {
            kind: 'terminal',
            commandLine: { original: 'make' },
            terminalCommandState: { exitCode: 0 },
          },
        },
        { value: 'Built.' },
      ],
    },
    { kind: 1, k: ['requests', 0, 'modelState'], v: { value: 1 } },
  ],
  'copilot runtime': [
    copilotEvent(1, 'session.start', { sessionId: 'one', context: { cwd: '/src/shop' } }),
    copilotEvent(2, 'user.message', { content: prompt, transformedContent: `${prompt} HOOK` }),
    copilotEvent(3, 'system.message', { content: 'You are the GitHub Copilot CLI.' }),
    copilotEvent(4, 'assistant.message', {
      toolRequests: [{ toolCallId: 'c', name: 'bash', arguments: { command: 'make' } }],
    }),
    copilotEvent(5, 'tool.execution_complete', {
      toolCallId: 'c',
      success: true,
      result: { content: 'OUTPUT\n<shellId: 0 completed with exit code 0>' },
    }),
    copilotEvent(6, 'assistant.message', { content: 'Built.' }),
  ],
  cursor: [
    cursorQuery(prompt),
    cursor('assistant', '[REDACTED]', { type: 'tool_use', name: 'Shell', input: { command: 'make' } }),
    cursor('assistant', 'Built.\n\n[REDACTED]'),
    { type: 'turn_ended', status: 'success' },
  ],
  gemini: [
    { sessionId: 'one', projectHash: 'abc' },
    { id: uuid(1), type: 'user', content: [{ text: prompt }, { text: '<hook_context>HOOK</hook_context>' }] },
    ...['scheduled', 'success'].map((status) => ({
      id: uuid(2),
      type: 'gemini',
      content: '',
      toolCalls: [{ id: 'c', name: 'run_shell_command', args: { command: 'make' }, status }],
    })),
    { id: uuid(3), type: 'user', content: [{ functionResponse: { response: { output: 'OUTPUT' } } }] },
    { id: uuid(4), type: 'gemini', content: 'Built.' },
    { $patch: { removeIds: [uuid(1)] } },
  ],
  opencode: [
    { info: { id: 'ses_one', directory: '/src/shop' } },
    opencode(1, 'user', [prompt, { type: 'text', text: 'A FILE', synthetic: true }]),
    opencode(2, 'assistant', [opencodeCall('bash', { command: 'make' }, { metadata: { exit: 0 } })], {
      finish: 'tool-calls',
    }),
    opencode(3, 'assistant', [{ type: 'reasoning', text: 'THOUGHT' }, 'Built.'], { finish: 'stop' }),
  ],
});

/** Where Cursor keeps a conversation that was held in `folder`. */
export const cursorTranscript = (history: string, folder: string, id: string) =>
  join(history, folder.match(/[a-z\d]+/gi).join('-'), 'agent-transcripts', id, `${id}.jsonl`);
