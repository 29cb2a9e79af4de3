/** Records in the shapes that Codex 0.177 writes. The agents suite checks the same things against the real program. */
import { codex, uuid } from './fixtures';

export const header = (more = {}) =>
  codex('session_meta', { id: 'one', cwd: '/src/shop', source: 'cli', history_mode: 'paginated', ...more });
export const item = (type: string, fields = {}) =>
  codex('event_msg', { type: 'item_completed', item: { type, ...fields } });
export const prompt = (text: string) => item('UserMessage', { content: [{ type: 'text', text }] });
export const reply = (text: string, more = {}) => item('AgentMessage', { content: [{ type: 'Text', text }], ...more });

export const turn = (n: number | string, records: object[], attribution = {}) => [
  codex('event_msg', {
    type: 'task_started',
    turn_id: typeof n === 'number' ? uuid(n) : n,
    turn_attribution: attribution,
  }),
  ...records,
  codex('event_msg', { type: 'task_complete' }),
];

export const call = (id: string, name: string, input: object, output: string) => [
  codex('response_item', { type: 'function_call', call_id: id, name, arguments: JSON.stringify(input) }),
  codex('response_item', { type: 'function_call_output', call_id: id, output }),
];

/** A call of `exec`, with the events of what it ran and the results that it printed. */
export const script = (id: string, input: string, events: object[] = [], printed: object[] = []) => [
  codex('response_item', { type: 'custom_tool_call', call_id: id, name: 'exec', input }),
  ...events,
  codex('response_item', {
    type: 'custom_tool_call_output',
    call_id: id,
    output: ['Script completed\nOutput:\n', ...printed.map((result) => JSON.stringify(result))].map((text) => ({
      type: 'input_text',
      text,
    })),
  }),
];

export const ran = (id: string, line: string, code?: number, more = {}) =>
  item('CommandExecution', { id: `exec-${id}`, command: ['/bin/zsh', '-lc', line], exit_code: code, ...more });
export const edited = (id: string, changes: object, status = 'completed') =>
  item('FileChange', { id: `exec-${id}`, changes, status });
