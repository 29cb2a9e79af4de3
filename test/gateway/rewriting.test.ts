import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseUpstream, upstreamPath } from '../../sidecar/gateway/http/upstream-url';
import { EditableJson } from '../../sidecar/gateway/rewriting/editable-json';
import { rewrite } from '../../sidecar/gateway/rewriting/rewrite';
import { canonicalTools } from '../../sidecar/gateway/rewriting/canonical-tools';
import { readRequest, wireOf } from '../../sidecar/gateway/wire/model-request';
import { blocksOf } from './client';
import { PATHS } from './upstream';

const ALL = { attribution: true, tools: true, breakpoints: true };
const mark = { cache_control: { type: 'ephemeral', ttl: '1h' } };
const rewritten = (wire, body, insertions = []) =>
  JSON.parse(rewrite(readRequest(wireOf(PATHS[wire]), {}, Buffer.from(JSON.stringify(body))), insertions, ALL));

test('editable JSON parses to the same values, and prints the same characters', () => {
  const valueOf = (node) => {
    if (node.kind === 'list') return node.items.map(valueOf);
    return node.kind === 'object'
      ? Object.fromEntries(node.entries.map(({ key, value }) => [key, valueOf(value)]))
      : JSON.parse(node.toString());
  };
  const strings = fc.string({ unit: fc.constantFrom(...'"\\{}[],: a\n😀') });
  fc.assert(
    fc.property(
      fc.jsonValue(),
      fc.dictionary(strings, fc.array(strings)),
      fc.constantFrom('', ' ', '\t\r'),
      (one, two, space) => {
        const text = JSON.stringify([one, two], null, space);
        const node = new EditableJson(text);
        expect(JSON.stringify(valueOf(node))).toBe(JSON.stringify([one, two]));
        expect(node.toString()).toBe(text);
      },
    ),
    { numRuns: 500 },
  );
});

test("tools get a canonical form, and a schema's properties, data and numbers stay as they were", () => {
  const schema =
    '{"type":"object", "properties":{"z":{"type":"integer","maximum":18446744073709551615},"2":{},"properties":{"type":"string","default":{"b":1,"a":2}},"1":{}},"required":["z","2"]}';
  expect(
    canonicalTools(
      `[{"type":"function", "function":{"parameters":${schema},"name":"\\u0062"}}, {"function":{"name":"a"}}]`,
      true,
    ),
  ).toBe(
    '[{"function":{"name":"a"}},{"function":{"name":"b","parameters":{"properties":{"z":{"maximum":18446744073709551615,"type":"integer"},"2":{},"properties":{"default":{"b":1,"a":2},"type":"string"},"1":{}},"required":["z","2"],"type":"object"}},"type":"function"}]',
  );
  const tools = [
    { name: 'd' },
    { name: 'z', defer_loading: true },
    { name: 'c', ...mark },
    { name: 'b' },
    { name: 'a' },
  ];
  expect(rewritten('messages', { tools }).tools).toEqual([
    { name: 'c' },
    { name: 'd', ...mark },
    tools[1],
    { name: 'a' },
    { name: 'b' },
  ]);
  const input = [{ type: 'additional_tools', tools: [{ name: 'b' }, { name: 'a' }] }];
  expect(rewritten('responses', { input }).input[0].tools).toEqual([{ name: 'a' }, { name: 'b' }]);
});

test('attribution is stripped from the start of a system prompt, and from nowhere else', () => {
  const line = 'x-anthropic-billing-header: cc_version=1; cch=abcde;\n';
  const messages = [{ role: 'user', content: line }];
  expect(rewritten('messages', { system: `${line}Be kind.`, messages })).toEqual({ system: 'Be kind.', messages });
  expect(rewritten('chat', { messages: [{ role: 'system', content: `${line}Be kind.` }] }).messages[0].content).toBe(
    'Be kind.',
  );
  expect(rewritten('chat', { messages })).toEqual({ messages });
});

test('the limit on breakpoints counts the automatic one, and keeps the shared one and the latest', () => {
  const text = (words) => ({ type: 'text', text: words, ...mark });
  const body = {
    ...mark,
    tools: [{ name: 'a', ...mark }],
    system: [text('System')],
    messages: ['One', 'Two', 'Three'].map((words) => ({ role: 'user', content: [text(words)] })),
  };
  expect(blocksOf(rewritten('messages', body)).map(({ marked }) => marked)).toEqual([false, true, false, true, true]);
});

test('memory goes after the last words of a prompt, and leaves results and images in their places', () => {
  const [result, image] = [
    { type: 'tool_result', content: 'ok' },
    { type: 'image', ...mark },
  ];
  const messages = [{ role: 'user', content: [result, { type: 'text', text: 'Look\\' }, image] }];
  expect(rewritten('messages', { messages }, [{ at: 0, text: '"$&"' }]).messages[0].content).toEqual([
    result,
    { type: 'text', text: 'Look\\\n\n"$&"' },
    image,
  ]);
});

test.each([
  ['https://example.com', '/v1/messages?beta=true', '/v1/messages?beta=true'],
  ['https://example.com/v1/', '/v1/messages', '/v1/messages'],
  ['https://example.com/api/v1/chat/completions', '/chat/completions', '/api/v1/chat/completions'],
  ['https://example.com/anthropic', '/v1/messages', '/anthropic/v1/messages'],
  ['https://example.com', '', '/'],
])('%s and %s make %s', (upstream, path, joined) => {
  expect(upstreamPath(new URL(parseUpstream(upstream)), path)).toBe(joined);
});
