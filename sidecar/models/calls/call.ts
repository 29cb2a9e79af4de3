import { WaymarkError } from '../../protocol/errors';
import { nextDialect, type Dialect } from './dialect';
import { secretOf, type Endpoint, type Exchange, type Prompt, type Received } from './exchange';
import { Fault } from './fault';
import { retrier, type Backoff } from './retries';

export interface Patience extends Backoff {
  /** How long one attempt may go without a byte. */
  silenceMs: number;
  /** How long a whole call may take, retries included. */
  callMs: number;
}

export const PATIENCE: Patience = {
  backoffMs: [500, 2000],
  longestWaitMs: 60_000,
  // Node's fetch gives up by itself at five minutes.
  silenceMs: 295_000,
  callMs: 15 * 60_000,
};

export interface CallOptions {
  dialect: Dialect;
  /** Told of a changed dialect once it has worked. */
  onDialect: (dialect: Dialect) => void;
  /** Runs one attempt, and bills it however it ends. */
  billed: (attempt: (exchange: Exchange) => Promise<void>) => Promise<Received>;
  patience: Patience;
  signal: AbortSignal;
}

/** Each SDK is large, and most people need one or neither. */
const PROTOCOLS = { openai: () => import('./openai'), anthropic: () => import('./anthropic') };

/** Asks until a reply arrives or the retries run out. Rejects with a `WaymarkError`, or with the signal's reason. */
export async function callEndpoint(endpoint: Endpoint, prompt: Prompt, options: CallOptions): Promise<Received> {
  const { attempt } = await PROTOCOLS[endpoint.protocol]();
  const { patience, signal } = options;
  const waitOut = retrier(patience, endpoint, signal);
  let { dialect } = options;

  for (;;) {
    try {
      const received = await options.billed((exchange) =>
        untilSilent(patience.silenceMs, exchange, (watched) => attempt(endpoint, prompt, dialect, watched)),
      );
      if (dialect !== options.dialect) options.onDialect(dialect);
      const key = secretOf(endpoint);
      return key ? { ...received, text: received.text.replaceAll(key, '[key]') } : received;
    } catch (fault) {
      if (!(fault instanceof Fault)) throw fault;
      const next = nextDialect(dialect, fault, endpoint, prompt);
      if (next) {
        dialect = next;
        continue;
      }
      await waitOut(fault, prompt);
    }
  }
}

async function untilSilent(silenceMs: number, exchange: Exchange, attempt: (watched: Exchange) => Promise<void>) {
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(new Fault('silence')), silenceMs);
  try {
    await attempt({
      received: exchange.received,
      signal: AbortSignal.any([exchange.signal, silence.signal]),
      onProgress() {
        timer.refresh();
        exchange.onProgress();
      },
    });
  } finally {
    clearTimeout(timer);
  }
}

/** Runs `work` under a signal whose reason is a `WaymarkError`: 'cancelled' with `outer`, 'model-timeout' when late. */
export async function withDeadline<Result>(
  name: string,
  callMs: number,
  outer: AbortSignal,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  const cancel = () => controller.abort(new WaymarkError('cancelled', `The call to "${name}" was cancelled.`));
  const timer = setTimeout(() => {
    const late = `The model "${name}" did not finish within ${Math.ceil(callMs / 60_000)} minutes.`;
    controller.abort(new WaymarkError('model-timeout', `${late} Check its server, or seat a faster model.`));
  }, callMs);
  if (outer.aborted) cancel();
  outer.addEventListener('abort', cancel);
  try {
    return await work(controller.signal);
  } finally {
    clearTimeout(timer);
    outer.removeEventListener('abort', cancel);
  }
}
