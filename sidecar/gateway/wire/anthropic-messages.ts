import { asObject, objectsIn, nonEmptyString, textsOf, type JsonObject } from '../../transcripts/json';
import { countOf, roleOf, textOf, type WireToolCall, type WireFormat } from './wire-format';

const callOf = ({ id, name, input }: JsonObject): WireToolCall => ({ id: textOf(id), name: textOf(name), input });

/** Anthropic's Messages. */
export const messages: WireFormat = {
  name: 'messages',
  // The Assistants API has a path that ends the same way.
  path: /(?<!\/threads\/[^/]+)\/messages\/?$/,
  list: 'messages',

  parseStep({ role, content }) {
    const blocks = objectsIn(content);
    return {
      role: roleOf(role),
      texts: textsOf(content),
      calls: blocks.filter(({ type }) => type === 'tool_use').map(callOf),
      results: blocks
        .filter(({ type }) => type === 'tool_result')
        .map((block) => ({ id: textOf(block.tool_use_id), ok: block.is_error !== true })),
    };
  },

  reader(reply) {
    const open = new Map<unknown, WireToolCall>();
    const counts = { input_tokens: 0, cache_read_input_tokens: 0, cache_creation_input_tokens: 0 };

    function startBlock(block: JsonObject, index?: unknown): void {
      if (block.type === 'text') reply.text += textOf(block.text);
      reply.usedTools ||= textOf(block.type).endsWith('tool_use');
      if (block.type !== 'tool_use') return;
      const call = callOf(block);
      open.set(index, call);
      reply.calls.push(call);
    }

    /** Later events repeat only some counts, so a missing or zero count keeps its earlier value. */
    function readUsage(usage: Readonly<JsonObject>): void {
      for (const name of Object.keys(counts) as (keyof typeof counts)[])
        counts[name] = countOf(usage[name]) || counts[name];
      const { input_tokens: rest, cache_read_input_tokens: cached, cache_creation_input_tokens: written } = counts;
      if (rest + cached + written > 0) reply.tokens = { input: rest + cached + written, cached, written };
    }

    return (event) => {
      const delta = asObject(event.delta);
      if (event.usage ?? event.message) readUsage(asObject(event.usage ?? asObject(event.message).usage));
      for (const block of objectsIn(event.content)) startBlock(block);
      if (event.type === 'content_block_start') startBlock(asObject(event.content_block), event.index);
      if (delta.type === 'text_delta') reply.text += textOf(delta.text);
      const call = nonEmptyString(delta.partial_json) && open.get(event.index);
      if (call) call.input = textOf(call.input) + textOf(delta.partial_json);

      const reason = nonEmptyString(event.stop_reason ?? delta.stop_reason);
      reply.cutOff ||= /^(?:max_tokens|model_context|refusal|pause_turn)/.test(reason ?? '');
      if (event.type === 'message_stop' || Array.isArray(event.content)) reply.state = 'done';
    };
  },
};
