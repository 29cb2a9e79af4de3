import { readFileSync } from 'node:fs';
import { transcriptsUnder } from '../../sidecar/transcripts/discovery';
import { typedText as typedInClaudeCode } from '../../sidecar/adapters/claude-code/content';
import { typedText as typedInCodex } from '../../sidecar/adapters/codex/content';
import { parseJson } from '../../sidecar/transcripts/json';
import { readTranscript } from '../../sidecar/transcripts/read';
import { stripInjected } from '../../sidecar/transcripts/strip-injected';
import { dataPath } from '../support/data';

/** Transcripts record no system prompt and no tools, so every request gets these stand-ins. */
export const SYSTEM = Array.from(
  { length: 100 },
  (_, at) => `Rule ${at}: read the code before you change it, and run its tests.`,
).join('\n');
export const toolsOf = (count) =>
  Array.from({ length: count }, (_, at) => ({
    name: `tool_${(at * 7) % count}`,
    description: 'Does one thing in the workspace, and says "done" or why not.\n'.repeat(16),
    input_schema: {
      type: 'object',
      properties: Object.fromEntries(
        ['path', 'pattern', 'limit'].map((name) => [name, { type: 'string', description: `The ${name} to use` }]),
      ),
      required: ['path'],
    },
  }));

/** An image costs far fewer tokens than its bytes suggest. */
const withoutImages = (_, value) =>
  value?.type === 'image' || value?.type === 'input_image' ? { type: value.type } : value;
const recordsOf = (path) =>
  readFileSync(path, 'utf8')
    .split('\n')
    .flatMap((line) => (parseJson(line) ? JSON.parse(line, withoutImages) : []));

function claudeCode(path) {
  const entries = [];
  for (const { type, subtype, isSidechain, message, timestamp: at } of recordsOf(path)) {
    if (subtype === 'compact_boundary') entries.push({ compaction: true });
    if (isSidechain || (type !== 'user' && type !== 'assistant') || !message?.content?.length) continue;
    const content = typeof message.content === 'string' ? [{ type: 'text', text: message.content }] : message.content;
    const words = type === 'user' ? stripInjected(typedInClaudeCode(content)) : '';
    const last = entries.at(-1);
    if (last?.item?.role !== type)
      entries.push({ at, fromModel: type === 'assistant', words, item: { role: type, content } });
    else Object.assign(last, { at, words: words || last.words }).item.content.push(...content);
  }
  return entries;
}

function codex(path) {
  return recordsOf(path).flatMap(({ type, payload: item, timestamp: at }) => {
    if (type !== 'response_item') return type === 'compacted' ? { compaction: true } : [];
    const fromModel = item.role === 'assistant' || /^reasoning$|_call$/.test(item.type);
    return { at, fromModel, words: item.role === 'user' ? stripInjected(typedInCodex(item.content)) : '', item };
  });
}

const prose = (_, { messages }) =>
  messages.flatMap(({ role, text, at }) =>
    role === 'tool'
      ? []
      : { at, fromModel: role === 'assistant', words: role === 'user' ? text : '', item: { role, content: text } },
  );

/** The requests that a client would have made: the whole history so far, before each thing that the model said. */
function requestsOf(entries) {
  const requests = [];
  let history = [];
  let prompt = '';
  let compacted = false;
  for (const [index, { compaction, fromModel, words, item }] of entries.entries()) {
    if (compaction) [history, compacted] = [[], true];
    else {
      if (fromModel && history.length > 0 && !entries[index - 1].fromModel) {
        requests.push({ history: [...history], prompt, compacted, at: Date.parse(entries[index - 1].at) || 0 });
        compacted = false;
      }
      history.push(item);
      prompt = words || prompt;
    }
  }
  return requests;
}

/**
 * The shared transcripts as conversations on the wire. Claude Code's and Codex's keep their tool calls and output, in
 * their own protocols. The others are their prose alone, as Chat Completions.
 */
export async function sharedSessions() {
  const sessions = [];
  for (const path of transcriptsUnder(dataPath('transcripts'))) {
    const { transcript } = await readTranscript({ path }).catch(() => ({}));
    if (!transcript) continue;
    const [wire, read] = { 'claude-code': ['messages', claudeCode], codex: ['responses', codex] }[
      transcript.source
    ] ?? ['chat', prose];
    const requests = requestsOf(read(path, transcript));
    if (requests.length > 0) sessions.push({ path, wire, requests });
  }
  return sessions;
}

/** An Anthropic client marks its system prompt and its last message, as Claude Code does. */
export function bodyOf(wire, history, { system = SYSTEM, tools = toolsOf(6), ...more } = {}) {
  const common = { model: 'mock', tools, ...more };
  if (wire === 'responses') return { ...common, instructions: system, input: history };
  if (wire === 'chat') return { ...common, messages: [{ role: 'system', content: system }, ...history] };
  const marked = (blocks) => blocks.with(-1, { ...blocks.at(-1), cache_control: { type: 'ephemeral' } });
  const last = history.at(-1);
  return {
    ...common,
    system: marked([{ type: 'text', text: system }]),
    messages: history.with(-1, { ...last, content: marked(last.content) }),
  };
}
