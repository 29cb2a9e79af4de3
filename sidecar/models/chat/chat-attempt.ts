import * as z from 'zod';
import type { ChatPrompt, ChatToolCall } from '../../protocol/chat';
import { WaymarkError } from '../../protocol/errors';
import { newId } from '../../system/ids';
import { parseJson } from '../../system/json';
import type { EndpointDialect } from '../calls/dialect';
import type { Endpoint, AttemptState, ModelPrompt } from '../calls/call-types';
import type { ToolCallReasoning, ReasoningCache } from './reasoning-cache';
import type { RequestFallbacks } from './request-fallbacks';

/** A tool call that is still streaming. */
export interface PartialToolCall extends ToolCallReasoning {
  id?: string;
  name: string;
  json: string;
}

export interface ChatAttempt {
  endpoint: Endpoint;
  prompt: ChatPrompt;
  dialect: EndpointDialect;
  fallbacks: RequestFallbacks;
  reasoningCache: ReasoningCache;
  maxOutputTokens: number;
  state: AttemptState;
  /** Filled in place as the reply streams. */
  calls: PartialToolCall[];
}

export const NO_INPUT = { type: 'object', properties: {} };

/** A chat as plain text, for estimating its size and for detecting when a server's error quotes it. */
export function toPlainPrompt({ messages, tools, maxOutputTokens }: ChatPrompt): ModelPrompt {
  return {
    system: tools.length > 0 ? JSON.stringify(tools) : '',
    messages: messages.map((message) => ({
      role: 'user',
      content:
        'calls' in message && message.calls.length > 0 ? message.text + JSON.stringify(message.calls) : message.text,
    })),
    maxOutputTokens,
  };
}

const Input = z.record(z.string(), z.unknown());

/** Parses a complete call. Some servers omit the id, or the arguments of a tool that takes none. */
export function parseToolCall({ id, name, json }: PartialToolCall, model: string): ChatToolCall {
  const input = parseJson(json.trim() || '{}', Input);
  if (input && name) return { id: id?.length ? id : `call_${newId()}`, name, input };
  throw new WaymarkError(
    'bad-model-output',
    `The model "${model}" made a tool call that is not valid JSON. Try again, or choose another model.`,
  );
}
