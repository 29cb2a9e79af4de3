import type { Protocol } from '../../protocol/presets';

/** A model's address and key. */
export interface Endpoint {
  /** The user's name for the model, shown in messages. */
  name: string;
  protocol: Protocol;
  baseUrl: string;
  /** The provider's id for the model. */
  model: string;
  key?: string;
}

/** Shorter keys are placeholders for local servers, such as "ollama", and may appear in a reply as ordinary words. */
const REAL_KEY_CHARS = 16;

/** The key, if it must be redacted from replies. */
export function keyToRedact({ key = '' }: Endpoint): string | undefined {
  return key.length < REAL_KEY_CHARS ? undefined : key;
}

export interface ModelPrompt {
  /** Providers cache it, so it should not change from call to call. */
  system: string;
  messages: { role: 'user' | 'assistant'; content: string }[];
  /** Includes thinking tokens. */
  maxOutputTokens: number;
  temperature?: number;
  /** A JSON Schema for the reply, enforced where the endpoint can. */
  schema?: Record<string, unknown>;
  /** Called periodically with the answer so far. Returning true ends the reply there, to avoid paying for the rest. */
  shouldStop?: (answer: string) => boolean;
}

/** The usage that a provider reported for an attempt. Counts do not overlap, except that `written` is in `input`. */
export interface ReportedUsage {
  prompt?: { input: number; cached: number; written: number };
  completion?: { output: number; thinking: number };
  usd?: number;
}

/** The reply so far. It is filled in place, so that an attempt that fails midway can still be billed. */
export interface ReceivedReply extends ReportedUsage {
  text: string;
  thinking: string;
  /** Absent when the reply ended without a reason. */
  stop?: 'done' | 'cut-off' | 'refused';
}

/** One attempt in progress. */
export interface AttemptState {
  received: ReceivedReply;
  /** Call this whenever `received` may have changed. */
  onProgress: () => void;
  signal: AbortSignal;
}

export function promptText({ system, messages }: ModelPrompt): string {
  return [system, ...messages.map(({ content }) => content)].join('\n');
}
