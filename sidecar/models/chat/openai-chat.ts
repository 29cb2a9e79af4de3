import type OpenAI from 'openai';
import * as z from 'zod';
import type { ChatMessage } from '../../protocol/chat';
import { Count, lenient, Text } from '../calls/lenient-fields';
import { streamRequest } from '../calls/openai-client';
import { NO_INPUT, type ChatAttempt, type PartialToolCall } from './chat-attempt';

/** The protocol specifies a JSON string, but some servers send an object. */
const Arguments = lenient(z.union([z.string(), z.looseObject({}).transform((input) => JSON.stringify(input))]));
const CallPiece = z.object({
  index: Count,
  id: Text,
  function: lenient(z.object({ name: Text, arguments: Arguments })),
  extra_content: lenient(z.looseObject({})),
});
const MessageFields = lenient(z.object({ tool_calls: lenient(z.array(CallPiece)), reasoning_content: Text }));
const Chunk = z.object({ choices: z.array(z.object({ delta: MessageFields, message: MessageFields })) });

/** Makes one attempt at a chat with an OpenAI-compatible endpoint. */
export async function attemptChat(attempt: ChatAttempt): Promise<void> {
  const readCallPiece = toolCallCollector(attempt.calls);
  let reasoning: string | undefined;
  await streamRequest(attempt.endpoint, requestBody(attempt), attempt.state, (event) => {
    const choice = Chunk.safeParse(event).data?.choices[0];
    const fields = choice?.delta ?? choice?.message;
    if (fields?.reasoning_content !== undefined) reasoning = (reasoning ?? '') + fields.reasoning_content;
    fields?.tool_calls?.forEach(readCallPiece);
  });
  for (const call of attempt.calls) call.reasoning = reasoning;
}

/** Groups streamed pieces into calls by `index`. Some servers reuse or omit it, so a new id also starts a call. */
function toolCallCollector(calls: PartialToolCall[]) {
  const open = new Map<number | undefined, PartialToolCall>();
  return ({ index, id, function: piece, extra_content }: z.infer<typeof CallPiece>) => {
    let call = open.get(index);
    if (!call || (piece?.name && (id ? id !== call.id : index === undefined))) {
      call = { id, name: '', json: '' };
      open.set(index, call);
      calls.push(call);
    }
    call.extra ??= extra_content;
    call.name ||= piece?.name ?? '';
    call.json += piece?.arguments ?? '';
  };
}

function requestBody(attempt: ChatAttempt): OpenAI.ChatCompletionCreateParamsStreaming {
  const { endpoint, prompt, dialect, fallbacks, maxOutputTokens } = attempt;
  const tools = prompt.tools.map(({ name, description, schema = NO_INPUT }) => ({
    type: 'function' as const,
    function: { name, description, parameters: schema },
  }));
  return {
    model: endpoint.model,
    messages: prompt.messages.map((message) => wireMessage(message, attempt)),
    stream: true,
    stream_options: dialect.streamUsage ? { include_usage: true } : undefined,
    [dialect.limitField]: maxOutputTokens,
    ...(tools.length > 0 && {
      tools,
      tool_choice: prompt.mustCallTool && !fallbacks.noToolChoice ? 'required' : undefined,
      reasoning_effort: fallbacks.noEffort ? 'none' : undefined,
    }),
  };
}

function wireMessage(
  message: ChatMessage,
  { endpoint, reasoningCache, fallbacks }: ChatAttempt,
): OpenAI.ChatCompletionMessageParam {
  const content = message.text;
  if (message.role === 'tool') return { role: 'tool', tool_call_id: message.call, content };
  if (message.role !== 'assistant' || message.calls.length === 0) return { role: message.role, content };
  const cached = message.calls.map((call) => reasoningCache.get(endpoint, call));
  const reasoning = cached.find(Boolean)?.reasoning ?? (fallbacks.reasoning === 'always' ? '' : undefined);
  return {
    role: 'assistant',
    content: content || null,
    ...(fallbacks.reasoning !== 'never' && { reasoning_content: reasoning }),
    tool_calls: message.calls.map(({ id, name, input }, at) => ({
      id,
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
      extra_content: cached[at]?.extra,
    })),
  };
}
