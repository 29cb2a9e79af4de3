import type { Protocol } from '../../protocol/presets';

/** Where a model is, and what opens it. */
export interface Endpoint {
  /** The person's name for the model, for messages. */
  name: string;
  protocol: Protocol;
  baseUrl: string;
  /** The provider's id for the model. */
  model: string;
  key?: string;
}

/** Keys shorter than this are stand-ins for local servers, such as a product's name, which a reply may rightly hold. */
const REAL_KEY_CHARS = 16;

/** The key, if it has to be kept out of replies. */
export function secretOf({ key = '' }: Endpoint): string | undefined {
  return key.length < REAL_KEY_CHARS ? undefined : key;
}

export interface Prompt {
  /** Providers cache it, so it should not change from call to call. */
  system: string;
  messages: { role: 'user' | 'assistant'; content: string }[];
  /** Thinking included. */
  maxOutputTokens: number;
  temperature?: number;
  /** A JSON Schema for the reply, enforced where the endpoint can. */
  schema?: Record<string, unknown>;
  /** Asked now and then about the answer so far. True ends the reply there, so that no more of it is paid for. */
  isEnough?: (answer: string) => boolean;
}

/** What a provider said about one attempt's cost. Counts do not overlap, except that `written` is part of `input`. */
export interface Reported {
  prompt?: { input: number; cached: number; written: number };
  completion?: { output: number; thinking: number };
  usd?: number;
}

/** A reply as far as it has arrived. It is filled in place, so that a broken attempt can still be billed. */
export interface Received extends Reported {
  text: string;
  thinking: string;
  /** Absent when the reply ended without a reason. */
  stop?: 'done' | 'cut-off' | 'refused';
}

/** One attempt in progress. */
export interface Exchange {
  received: Received;
  /** To be called whenever `received` may have changed. */
  onProgress: () => void;
  signal: AbortSignal;
}

export function promptText({ system, messages }: Prompt): string {
  return [system, ...messages.map(({ content }) => content)].join('\n');
}
