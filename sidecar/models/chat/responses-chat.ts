import type OpenAI from 'openai';
import * as z from 'zod';
import type { ChatMessage } from '../../protocol/chat';
import { AttemptError } from '../calls/attempt-error';
import type { ReceivedReply } from '../calls/call-types';
import { Count, lenient, Text } from '../calls/lenient-fields';
import { exchange } from '../calls/openai-client';
import { NO_INPUT, type ChatAttempt } from './chat-attempt';

const FinalResponse = z.object({
  output: z.array(z.looseObject({ type: z.string(), call_id: Text, name: Text, arguments: Text })),
  error: lenient(z.object({ code: Text, message: Text })),
  incomplete_details: lenient(z.object({ reason: Text })),
  usage: lenient(
    z.object({
      input_tokens: z.number(),
      output_tokens: z.number(),
      input_tokens_details: lenient(z.object({ cached_tokens: Count })),
      output_tokens_details: lenient(z.object({ reasoning_tokens: Count })),
    }),
  ),
});
const Event = z.object({ type: z.string(), delta: Text, response: lenient(FinalResponse) });

const FINAL_EVENT = /^response\.(?:completed|incomplete|failed)$/;
const STOPS: Record<string, ReceivedReply['stop']> = { max_output_tokens: 'cut-off', content_filter: 'refused' };

/** Makes one attempt at a chat through OpenAI's Responses API, the only one in which some models take tools. */
export function attemptChat(attempt: ChatAttempt): Promise<void> {
  const send = (client: OpenAI) => client.responses.create(requestBody(attempt)).asResponse();
  return exchange(attempt.endpoint, attempt.state, send, (raw) => {
    const { type = '', delta = '', response } = Event.safeParse(raw).data ?? {};
    if (type === 'response.output_text.delta') attempt.state.received.text += delta;
    if (!response || !FINAL_EVENT.test(type)) return false;
    readFinalResponse(response, attempt);
    return true;
  });
}

function readFinalResponse(
  { output, usage, error, incomplete_details }: z.infer<typeof FinalResponse>,
  { state: { received }, calls }: ChatAttempt,
): void {
  if (usage) {
    const cached = usage.input_tokens_details?.cached_tokens ?? 0;
    const thinking = usage.output_tokens_details?.reasoning_tokens ?? 0;
    received.prompt = { input: usage.input_tokens - cached, cached, written: 0 };
    received.completion = { output: usage.output_tokens - thinking, thinking };
  }
  if (error) throw new AttemptError('stream', { serverMessage: error.message, codes: error.code });
  received.stop = STOPS[incomplete_details?.reason ?? ''] ?? 'done';
  for (const { type, call_id: id, name = '', arguments: json = '' } of output) {
    if (type === 'function_call') calls.push({ id, name, json, turn: output });
  }
}

function requestBody(attempt: ChatAttempt): OpenAI.Responses.ResponseCreateParamsStreaming {
  const { endpoint, prompt, fallbacks, maxOutputTokens } = attempt;
  return {
    model: endpoint.model,
    input: prompt.messages.flatMap((message) => itemsOf(message, attempt)),
    tools: prompt.tools.map(({ name, description, schema = NO_INPUT }) => ({
      type: 'function',
      name,
      description,
      parameters: schema,
      strict: false,
    })),
    tool_choice: prompt.mustCallTool && !fallbacks.noToolChoice ? 'required' : undefined,
    max_output_tokens: maxOutputTokens,
    stream: true,
    // The provider keeps no copy of the chat, so its reasoning has to travel with the next request.
    store: false,
    include: ['reasoning.encrypted_content'],
  };
}

type Item = OpenAI.Responses.ResponseInputItem;

function itemsOf(message: ChatMessage, { endpoint, reasoningCache }: ChatAttempt): Item[] {
  if (message.role === 'tool') return [{ type: 'function_call_output', call_id: message.call, output: message.text }];
  const calls = message.role === 'assistant' ? message.calls : [];
  const turn = reasoningCache.turnOf(endpoint, calls, 'function_call');
  if (turn) return turn as unknown as Item[];
  return [
    ...(message.text ? [{ role: message.role, content: message.text }] : []),
    ...calls.map(({ id, name, input }): Item => ({
      type: 'function_call',
      call_id: id,
      name,
      arguments: JSON.stringify(input),
    })),
  ];
}
