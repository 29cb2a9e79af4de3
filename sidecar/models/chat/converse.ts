import { totalTokens } from '../../protocol/bill';
import type { ChatPrompt, ChatReply } from '../../protocol/chat';
import { PATIENCE } from '../calls/call';
import { nextDialect, outputLimit, type Dialect } from '../calls/dialect';
import { secretOf, type Endpoint, type Received } from '../calls/exchange';
import { explain } from '../calls/explain';
import { Fault } from '../calls/fault';
import { retrier } from '../calls/retries';
import { promptTokens, receivedBill } from '../money/bills';
import type { Meter } from '../money/meter';
import { UNPRICED } from '../money/terms';
import { concede, type Concessions } from './request-fallbacks';
import { finishedCall, flattened, type PartialCall } from './exchange';
import { Teller } from './stream-filter';
import type { Thoughts } from './reasoning-cache';

const PROTOCOLS = { openai: () => import('./openai'), anthropic: () => import('./anthropic') };

/** Somebody is watching, and would rather be told than kept waiting. */
const LONGEST_WAIT_MS = 10_000;
const NO_TOOLS =
  /(?:not|n't) support tool|tool(?:s| use| calling).{0,24}(?:not supported|requires? --)|support tool use|tool.choice.{0,24}requires/i;

export interface Conversing {
  endpoint: Endpoint;
  dialect: Dialect;
  thoughts: Thoughts;
  meter: Meter;
  signal: AbortSignal;
  onText: (piece: string) => void;
}

/** Asks until a reply arrives. It tries again only while none of the reply has been passed on. */
export async function converse(
  asked: ChatPrompt,
  { endpoint, dialect, thoughts, meter, signal, onText }: Conversing,
): Promise<Pick<ChatReply, 'text' | 'calls' | 'stop'> & { usedTokens: number }> {
  const { attemptChat } = await PROTOCOLS[endpoint.protocol]();
  const teller = new Teller(secretOf(endpoint), onText);
  const waitOut = retrier({ ...PATIENCE, longestWaitMs: LONGEST_WAIT_MS }, endpoint, signal);
  let prompt = asked;
  let concessions: Concessions = {};

  for (;;) {
    const plain = flattened(prompt);
    const calls: PartialCall[] = [];
    let received: Received;
    try {
      received = await meter.attempt(plain, signal, async (metered) => {
        const onProgress = () => {
          teller.hear(metered.received.text);
          metered.onProgress();
        };
        const exchange = { ...metered, onProgress };
        const maxOutputTokens = outputLimit(plain, dialect);
        await attemptChat({ endpoint, prompt, dialect, concessions, thoughts, maxOutputTokens, exchange, calls });
        teller.hear(metered.received.text, true);
        // Where the provider counts nothing, the estimate must include what the model wrote in its calls.
        metered.received.text += calls.map(({ name, json }) => name + json).join('');
      });
    } catch (fault) {
      if (!(fault instanceof Fault)) throw fault;
      if (teller.told !== '') throw explain(fault, endpoint, plain);
      const next = nextDialect(dialect, fault, endpoint, plain);
      const conceded = concede(concessions, fault, prompt);
      if (next) dialect = next;
      else if (conceded) concessions = conceded;
      else if (prompt.tools.length > 0 && !prompt.mustCallTool && NO_TOOLS.test(fault.words)) {
        prompt = { ...prompt, tools: [] };
      } else {
        await waitOut(fault, plain);
      }
      continue;
    }
    const { stop = 'done' } = received;
    const whole = stop === 'done' ? calls : [];
    return {
      text: teller.told,
      calls: whole.map((partial) => {
        const call = finishedCall({ ...partial, json: teller.withoutKey(partial.json) }, endpoint.name);
        thoughts.keep(endpoint, call, partial);
        return call;
      }),
      stop,
      usedTokens: totalTokens(receivedBill(received, promptTokens(plain), UNPRICED).tokens),
    };
  }
}
