import { callOutcome } from '../../adapters/codex/calls';
import { asObject, objectsIn, nonEmptyString, textsOf, type JsonObject } from '../../transcripts/json';
import { countOf, roleOf, textOf, openAiPromptTokens, type HistoryStep, type WireFormat } from './wire-format';

function parseStep(item: JsonObject): HistoryStep {
  const type = nonEmptyString(item.type) ?? 'message';
  const id = textOf(item.call_id);
  if (type === 'message') return { role: roleOf(item.role), texts: textsOf(item.content) };
  if (type.endsWith('_output')) return { role: 'tool', texts: [], results: [{ id, ok: callOutcome(item.output).ok }] };
  if (type.endsWith('_call') && id !== '') {
    const call = { id, name: nonEmptyString(item.name) ?? type, input: item.arguments ?? item.input ?? item.action };
    return { role: 'assistant', texts: [], calls: [call] };
  }
  return { role: type === 'reasoning' || type.endsWith('_call') ? 'assistant' : 'system', texts: [] };
}

/** OpenAI's Responses. */
export const responses: WireFormat = {
  name: 'responses',
  path: /\/responses\/?$/,
  list: 'input',
  parseStep,

  reader(reply) {
    const items: JsonObject[] = [];
    let deltas = '';
    return (event) => {
      if (event.type === 'response.output_item.done') items.push(asObject(event.item));
      if (event.type === 'response.output_text.delta') deltas += textOf(event.delta);
      if (event.type === 'response.failed') reply.state = 'failed';
      const whole = event.type === undefined && Array.isArray(event.output);
      if (!whole && event.type !== 'response.completed' && event.type !== 'response.incomplete') return;

      const response = whole ? event : asObject(event.response);
      const output = objectsIn(response.output).length > 0 ? objectsIn(response.output) : items;
      const steps = output.map(parseStep);
      const usage = asObject(response.usage);
      const input = countOf(usage.input_tokens);
      const details = asObject(usage.input_tokens_details);
      reply.id = nonEmptyString(response.id);
      reply.text = steps.flatMap(({ texts }) => texts).join('\n') || deltas;
      reply.calls = steps.flatMap(({ calls = [] }) => calls);
      reply.usedTools = output.some(({ type = 'message' }) => type !== 'message' && type !== 'reasoning');
      reply.cutOff = event.type === 'response.incomplete' || response.status === 'incomplete';
      if (input > 0) reply.tokens = openAiPromptTokens(input, details.cached_tokens, details.cache_write_tokens);
      // A background response returns while still queued or in progress, so it holds no reply to keep.
      reply.state = /^(?:failed|cancelled|queued|in_progress)$/.test(textOf(response.status)) ? 'failed' : 'done';
    };
  },
};
