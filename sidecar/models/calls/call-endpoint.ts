import type { AttemptError } from './attempt-error';
import { nextDialect, type EndpointDialect } from './dialect';
import { keyToRedact, type Endpoint, type AttemptState, type ModelPrompt, type ReceivedReply } from './call-types';
import { withRetries } from './retries';
import { withIdleTimeout, type CallTiming } from './timeouts';

export interface CallOptions {
  dialect: EndpointDialect;
  /** Called when the endpoint rejected `dialect` and accepted this one. */
  onDialect: (dialect: EndpointDialect) => void;
  /** Runs one attempt, and bills it whether or not it succeeds. */
  metered: (attempt: (state: AttemptState) => Promise<void>) => Promise<ReceivedReply>;
  timing: CallTiming;
  signal: AbortSignal;
}

/** Loaded on demand, because each SDK is large and most users need at most one. */
const CLIENTS = { openai: () => import('./openai-client'), anthropic: () => import('./anthropic-client') };

/** Gets one reply, with the key redacted from it. Rejects with a `WaymarkError`, or with the signal's reason. */
export async function callEndpoint(
  endpoint: Endpoint,
  prompt: ModelPrompt,
  options: CallOptions,
): Promise<ReceivedReply> {
  const { sendPrompt } = await CLIENTS[endpoint.protocol]();
  const { timing, signal } = options;
  let { dialect } = options;

  function adjustRequest(failure: AttemptError): boolean {
    const next = nextDialect(dialect, failure, endpoint, prompt);
    if (next) dialect = next;
    return next !== undefined;
  }

  const received = await withRetries({ endpoint, prompt, backoff: timing, signal, adjustRequest }, () =>
    options.metered((state) =>
      withIdleTimeout(timing.silenceMs, state, (watched) => sendPrompt(endpoint, prompt, dialect, watched)),
    ),
  );
  if (dialect !== options.dialect) options.onDialect(dialect);
  const key = keyToRedact(endpoint);
  return key ? { ...received, text: received.text.replaceAll(key, '[key]') } : received;
}
