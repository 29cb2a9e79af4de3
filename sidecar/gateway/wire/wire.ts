import type { PromptTokens } from '../../protocol/gateway';
import type { Fields } from '../../transcripts/json';

export interface Call {
  id: string;
  name: string;
  /** An object, its JSON, or free text. */
  input: unknown;
}

/** One entry of a request's history, in terms that the three protocols share. */
export interface Step {
  role: 'system' | 'user' | 'assistant' | 'tool';
  texts: string[];
  calls?: Call[];
  results?: { id: string; ok?: boolean }[];
}

/** A reply as far as it has arrived. */
export interface Reply {
  id?: string;
  text: string;
  calls: Call[];
  /** Whether the model used any tool, its provider's own included. */
  usedTools: boolean;
  /** True when the output limit or a filter ended it. */
  cutOff: boolean;
  tokens?: PromptTokens;
  /** `stopped` once the model has given its reason, and `done` at the protocol's last event. */
  state: 'open' | 'stopped' | 'done' | 'failed';
}

/** What the gateway knows of one protocol. */
export interface Wire {
  name: 'chat' | 'responses' | 'messages';
  path: RegExp;
  /** The field that holds the history. */
  list: 'messages' | 'input';
  step(item: Fields): Step;
  /** Gives a function that takes each event of a stream, or a whole body, into the reply. */
  reader(reply: Reply): (event: Fields) => void;
}

export function roleOf(role: unknown): Step['role'] {
  if (role === 'developer') return 'system';
  return role === 'system' || role === 'user' || role === 'assistant' ? role : 'tool';
}

export const countOf = (value: unknown) => (typeof value === 'number' && value > 0 ? value : 0);

/** OpenAI counts what was read from the cache, and what was written to it, inside the input. */
export function tokensWithin(input: number, read: unknown, written: unknown): PromptTokens {
  const cached = Math.min(input, countOf(read));
  return { input, cached, written: Math.min(input - cached, countOf(written)) };
}

export const textOf = (value: unknown) => (typeof value === 'string' ? value : '');
