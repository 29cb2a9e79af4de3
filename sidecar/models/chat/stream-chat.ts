import { totalTokens } from '../../protocol/bill';
import type { ChatPrompt, ChatReply } from '../../protocol/chat';
import { UNPRICED } from '../billing/model-specs';
import type { AttemptError } from '../calls/attempt-error';
import { nextDialect, outputLimit, type EndpointDialect } from '../calls/dialect';
import { keyToRedact, type Endpoint, type AttemptState } from '../calls/call-types';
import { withRetries } from '../calls/retries';
import { DEFAULT_TIMING } from '../calls/timeouts';
import { promptTokens, receivedBill } from '../billing/bills';
import type { Meter } from '../billing/meter';
import { parseToolCall, toPlainPrompt, type PartialToolCall } from './chat-attempt';
import type { ReasoningCache } from './reasoning-cache';
import { nextFallbacks, type RequestFallbacks } from './request-fallbacks';
import { StreamFilter } from './stream-filter';

const CLIENTS = {
  openai: () => import('./openai-chat'),
  responses: () => import('./responses-chat'),
  anthropic: () => import('./anthropic-chat'),
};

/** The user is watching the chat, so a longer `Retry-After` is reported as an error. */
const LONGEST_WAIT_MS = 10_000;
const NO_TOOLS =
  /(?:not|n't) support tool|tool(?:s| use| calling).{0,24}(?:not supported|requires? --)|support tool use|tool.choice.{0,24}requires/i;

export interface StreamChatOptions {
  endpoint: Endpoint;
  /** What the endpoint is known to need. It is updated in place once a changed request has been answered. */
  learnt: { dialect: EndpointDialect; fallbacks: RequestFallbacks };
  reasoningCache: ReasoningCache;
  meter: Meter;
  signal: AbortSignal;
  onText: (piece: string) => void;
}

/** Streams one chat reply to `onText`. A failed attempt is retried only if none of its text has been passed on. */
export async function streamChat(
  original: ChatPrompt,
  { endpoint, learnt, reasoningCache, meter, signal, onText }: StreamChatOptions,
): Promise<Pick<ChatReply, 'text' | 'calls' | 'stop'> & { usedTokens: number }> {
  const filter = new StreamFilter(keyToRedact(endpoint), onText);
  let prompt = original;
  let plain = toPlainPrompt(prompt);
  let { dialect, fallbacks } = learnt;
  let calls: PartialToolCall[] = [];

  function adjustRequest(failure: AttemptError): boolean {
    const newDialect = nextDialect(dialect, failure, endpoint, plain);
    const newFallbacks = nextFallbacks(fallbacks, failure, prompt);
    if (newDialect) dialect = newDialect;
    else if (newFallbacks) fallbacks = newFallbacks;
    else if (prompt.tools.length > 0 && !prompt.mustCallTool && NO_TOOLS.test(failure.serverText)) {
      prompt = { ...prompt, tools: [] };
      plain = toPlainPrompt(prompt);
    } else return false;
    return true;
  }

  async function attempt(metered: AttemptState): Promise<void> {
    calls = [];
    const onProgress = () => {
      filter.update(metered.received.text);
      metered.onProgress();
    };
    const state = { ...metered, onProgress };
    const maxOutputTokens = outputLimit(plain, dialect);
    const viaResponses = endpoint.protocol === 'openai' && fallbacks.responsesApi && prompt.tools.length > 0;
    const { attemptChat } = await CLIENTS[viaResponses ? 'responses' : endpoint.protocol]();
    await attemptChat({ endpoint, prompt, dialect, fallbacks, reasoningCache, maxOutputTokens, state, calls });
    filter.update(metered.received.text, true);
    // If the provider reports no usage, output is estimated from this text, so it has to include the tool calls.
    metered.received.text += calls.map(({ name, json }) => name + json).join('');
  }

  const backoff = { ...DEFAULT_TIMING, longestWaitMs: LONGEST_WAIT_MS };
  const canRetry = () => filter.emitted === '';
  const received = await withRetries({ endpoint, prompt: plain, backoff, signal, canRetry, adjustRequest }, () =>
    meter.attempt(plain, signal, attempt),
  );
  learnt.dialect = dialect;
  // What to do about earlier reasoning depends on the chat's history, so it is not remembered.
  learnt.fallbacks = { ...fallbacks, noThinkingBlocks: false, reasoning: undefined };
  const { stop = 'done' } = received;
  const completeCalls = stop === 'done' ? calls : [];
  return {
    text: filter.emitted,
    calls: completeCalls.map((partial) => {
      const call = parseToolCall({ ...partial, json: filter.withoutKey(partial.json) }, endpoint.name);
      reasoningCache.set(endpoint, call, partial);
      return call;
    }),
    stop,
    usedTokens: totalTokens(receivedBill(received, promptTokens(plain), UNPRICED).tokens),
  };
}
