import type OpenAI from 'openai';
import * as z from 'zod';
import type { ChatMessage } from '../../protocol/chat';
import { Count, lenient, Text } from '../calls/lenient';
import { ask } from '../calls/openai';
import { NO_INPUT, type ChatAttempt, type PartialCall } from './exchange';

/** Some servers send the arguments as an object, where the protocol has their JSON. */
const Arguments = lenient(z.union([z.string(), z.looseObject({}).transform((input) => JSON.stringify(input))]));
const CallPiece = z.object({
  index: Count,
  id: Text,
  function: lenient(z.object({ name: Text, arguments: Arguments })),
  extra_content: lenient(z.looseObject({})),
});
const Said = lenient(z.object({ tool_calls: lenient(z.array(CallPiece)), reasoning_content: Text }));
const Chunk = z.object({ choices: z.array(z.object({ delta: Said, message: Said })) });

/** Makes one attempt at a chat with an OpenAI-compatible endpoint. */
export async function attemptChat(attempt: ChatAttempt): Promise<void> {
  const takeCall = callsInto(attempt.calls);
  let reasoning: string | undefined;
  await ask(attempt.endpoint, body(attempt), attempt.exchange, (event) => {
    const choice = Chunk.safeParse(event).data?.choices[0];
    const said = choice?.delta ?? choice?.message;
    if (said?.reasoning_content !== undefined) reasoning = (reasoning ?? '') + said.reasoning_content;
    said?.tool_calls?.forEach(takeCall);
  });
  for (const call of attempt.calls) call.reasoning = reasoning;
}

/** Pieces are told apart by their index. Some servers give every call the same one or none, and only a new id. */
function callsInto(calls: PartialCall[]) {
  const open = new Map<number | undefined, PartialCall>();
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

function body(attempt: ChatAttempt): OpenAI.ChatCompletionCreateParamsStreaming {
  const { endpoint, prompt, dialect, concessions, maxOutputTokens } = attempt;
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
      tool_choice: prompt.mustCallTool && !concessions.noToolChoice ? 'required' : undefined,
      reasoning_effort: concessions.noEffort ? 'none' : undefined,
    }),
  };
}

function wireMessage(
  message: ChatMessage,
  { endpoint, thoughts, concessions }: ChatAttempt,
): OpenAI.ChatCompletionMessageParam {
  const content = message.text;
  if (message.role === 'tool') return { role: 'tool', tool_call_id: message.call, content };
  if (message.role !== 'assistant' || message.calls.length === 0) return { role: message.role, content };
  const kept = message.calls.map((call) => thoughts.of(endpoint, call));
  const reasoning = kept.find(Boolean)?.reasoning ?? (concessions.reasoning === 'always' ? '' : undefined);
  return {
    role: 'assistant',
    content: content || null,
    ...(concessions.reasoning !== 'never' && { reasoning_content: reasoning }),
    tool_calls: message.calls.map(({ id, name, input }, at) => ({
      id,
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
      extra_content: kept[at]?.extra,
    })),
  };
}
