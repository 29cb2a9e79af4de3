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
});
const Said = lenient(z.object({ tool_calls: lenient(z.array(CallPiece)) }));
const Chunk = z.object({ choices: z.array(z.object({ delta: Said, message: Said })) });

/** Makes one attempt at a chat with an OpenAI-compatible endpoint. */
export function attemptChat(attempt: ChatAttempt): Promise<void> {
  const takeCall = callsInto(attempt.calls);
  return ask(attempt.endpoint, body(attempt), attempt.exchange, (event) => {
    const choice = Chunk.safeParse(event).data?.choices[0];
    (choice?.delta ?? choice?.message)?.tool_calls?.forEach(takeCall);
  });
}

/** Pieces are told apart by their index. Some servers give every call the same one or none, and only a new id. */
function callsInto(calls: PartialCall[]) {
  const open = new Map<number | undefined, PartialCall>();
  return ({ index, id, function: piece }: z.infer<typeof CallPiece>) => {
    let call = open.get(index);
    if (!call || (piece?.name && (id ? id !== call.id : index === undefined))) {
      call = { id, name: '', json: '' };
      open.set(index, call);
      calls.push(call);
    }
    call.name ||= piece?.name ?? '';
    call.json += piece?.arguments ?? '';
  };
}

function body({ endpoint, prompt, dialect, maxOutputTokens }: ChatAttempt): OpenAI.ChatCompletionCreateParamsStreaming {
  const tools = prompt.tools.map(({ name, description, schema = NO_INPUT }) => ({
    type: 'function' as const,
    function: { name, description, parameters: schema },
  }));
  return {
    model: endpoint.model,
    messages: prompt.messages.map(wireMessage),
    stream: true,
    stream_options: dialect.streamUsage ? { include_usage: true } : undefined,
    [dialect.limitField]: maxOutputTokens,
    ...(tools.length > 0 && { tools, tool_choice: prompt.mustCallTool ? 'required' : undefined }),
  };
}

function wireMessage(message: ChatMessage): OpenAI.ChatCompletionMessageParam {
  const content = message.text;
  if (message.role === 'tool') return { role: 'tool', tool_call_id: message.call, content };
  if (message.role !== 'assistant' || message.calls.length === 0) return { role: message.role, content };
  return {
    role: 'assistant',
    content: content || null,
    tool_calls: message.calls.map(({ id, name, input }) => ({
      id,
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
    })),
  };
}
