import { asObject, objectsIn, nonEmptyString, textsOf, type JsonObject } from '../../transcripts/json';
import { countOf, roleOf, textOf, openAiPromptTokens, type WireToolCall, type WireFormat } from './wire-format';

function callOf(call: JsonObject): WireToolCall & { input: string } {
  const { name, arguments: json, input } = asObject(call.function ?? call.custom);
  return { id: textOf(call.id), name: textOf(name), input: textOf(json ?? input) };
}

/** OpenAI's Chat Completions. */
export const chat: WireFormat = {
  name: 'chat',
  path: /\/chat\/completions\/?$/,
  list: 'messages',

  parseStep(item) {
    const role = roleOf(item.role);
    if (role === 'tool') return { role, texts: [], results: [{ id: textOf(item.tool_call_id) }] };
    return { role, texts: textsOf(item.content), calls: objectsIn(item.tool_calls).map(callOf) };
  },

  reader(reply) {
    const open = new Map<unknown, ReturnType<typeof callOf>>();
    return (event) => {
      const usage = asObject(event.usage);
      const input = countOf(usage.prompt_tokens);
      const details = asObject(usage.prompt_tokens_details);
      const cached = details.cached_tokens ?? usage.prompt_cache_hit_tokens;
      if (input > 0) reply.tokens = openAiPromptTokens(input, cached, details.cache_write_tokens);

      for (const choice of objectsIn(event.choices)) {
        const message = asObject(choice.delta ?? choice.message);
        reply.usedTools ||= objectsIn(message.tool_calls).length > 0 || Boolean(message.function_call);
        if (countOf(choice.index) > 0) continue;
        reply.text += textsOf(message.content).join('');
        for (const piece of objectsIn(message.tool_calls)) {
          const call = callOf(piece);
          const begun = open.get(piece.index ?? call);
          if (begun && (call.id === '' || call.id === begun.id)) begun.input += call.input;
          else {
            open.set(piece.index ?? call, call);
            reply.calls.push(call);
          }
        }
        const reason = nonEmptyString(choice.finish_reason);
        reply.cutOff ||= reason === 'length' || reason === 'content_filter';
        if (reason ?? (choice.message && !choice.delta)) reply.state = reason === 'error' ? 'failed' : 'stopped';
      }
    };
  },
};
