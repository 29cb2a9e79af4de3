import * as z from 'zod';
import type { ChatPrompt, ChatToolCall } from '../../protocol/chat';
import { WaymarkError } from '../../protocol/errors';
import { newId } from '../../system/ids';
import { parseJson } from '../../system/json';
import type { Dialect } from '../calls/dialect';
import type { Endpoint, Exchange, Prompt } from '../calls/exchange';
import type { Concessions } from './request-fallbacks';
import type { Thought, Thoughts } from './reasoning-cache';

/** A tool call as far as it has arrived. */
export interface PartialCall extends Thought {
  id?: string;
  name: string;
  json: string;
}

export interface ChatAttempt {
  endpoint: Endpoint;
  prompt: ChatPrompt;
  dialect: Dialect;
  concessions: Concessions;
  thoughts: Thoughts;
  maxOutputTokens: number;
  exchange: Exchange;
  /** Filled in place, like the exchange's `received`. */
  calls: PartialCall[];
}

export const NO_INPUT = { type: 'object', properties: {} };

/** A chat as plain text, for estimating its size and for telling whether a server's error quotes it. */
export function flattened({ messages, tools, maxOutputTokens }: ChatPrompt): Prompt {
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

/** Some servers give a call no id, and a tool that takes nothing no arguments. */
export function finishedCall({ id, name, json }: PartialCall, model: string): ChatToolCall {
  const input = parseJson(json.trim() || '{}', Input);
  if (input && name) return { id: id?.length ? id : `call_${newId()}`, name, input };
  throw new WaymarkError(
    'bad-model-output',
    `The model "${model}" made a tool call that is not valid JSON. Try again, or choose another model.`,
  );
}
