import type { PromptTokens } from '../../protocol/gateway';
import type { JsonObject } from '../../transcripts/json';

export interface WireToolCall {
  id: string;
  name: string;
  /** An object, its JSON, or free text. */
  input: unknown;
}

/** One entry of a request's history, in a form common to the three wire formats. */
export interface HistoryStep {
  role: 'system' | 'user' | 'assistant' | 'tool';
  texts: string[];
  calls?: WireToolCall[];
  results?: { id: string; ok?: boolean }[];
}

/** The part of a reply that has arrived so far. */
export interface Reply {
  id?: string;
  text: string;
  calls: WireToolCall[];
  /** Whether the model used any tool, including ones that run at the provider. */
  usedTools: boolean;
  /** True when the output limit or a filter ended it. */
  cutOff: boolean;
  tokens?: PromptTokens;
  /** `stopped` once the model has given a stop reason, and `done` at the protocol's last event. */
  state: 'open' | 'stopped' | 'done' | 'failed';
}

/** How to read one provider API's requests and replies. */
export interface WireFormat {
  name: 'chat' | 'responses' | 'messages';
  path: RegExp;
  /** The field that holds the history. */
  list: 'messages' | 'input';
  parseStep(item: JsonObject): HistoryStep;
  /** Returns a function that applies each stream event, or a whole body, to `reply`. */
  reader(reply: Reply): (event: JsonObject) => void;
}

export function roleOf(role: unknown): HistoryStep['role'] {
  if (role === 'developer') return 'system';
  return role === 'system' || role === 'user' || role === 'assistant' ? role : 'tool';
}

export const countOf = (value: unknown) => (typeof value === 'number' && value > 0 ? value : 0);

/** OpenAI counts what was read from the cache, and what was written to it, inside the input. */
export function openAiPromptTokens(input: number, read: unknown, written: unknown): PromptTokens {
  const cached = Math.min(input, countOf(read));
  return { input, cached, written: Math.min(input - cached, countOf(written)) };
}

export const textOf = (value: unknown) => (typeof value === 'string' ? value : '');
