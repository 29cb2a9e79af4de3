import * as z from 'zod';
import { WaymarkError } from '../protocol/errors';
import type { CallerParts } from './callers';
import { PATIENCE, withDeadline } from './calls/call';
import type { Endpoint, Exchange, Prompt } from './calls/exchange';
import { Fault } from './calls/fault';
import { Count, lenient } from './calls/lenient';
import { retrier } from './calls/retries';
import { transport } from './calls/transport';
import type { Definition } from './definition';
import { withEndpoint } from './keys';
import { Meter } from './money/meter';
import { termsOf } from './money/terms';

const CALL_MS = 120_000;

const Reply = z.object({
  data: z.array(z.object({ index: Count, embedding: z.array(z.number()).min(1) })),
  usage: lenient(z.object({ prompt_tokens: Count, total_tokens: Count, cost: Count })),
});

export interface EmbeddingsCall {
  project: string;
  /** Automatic calls to a model with a price count towards the daily cap. */
  automatic: boolean;
  signal: AbortSignal;
}

/** The person's models as OpenAI-compatible embeddings endpoints. */
export class Embeddings {
  constructor(private readonly parts: CallerParts) {}

  get registry() {
    return this.parts.registry;
  }

  /** Gives a vector for each text, all of one length. Every attempt is billed. Rejects with a `WaymarkError`. */
  embed(name: string, texts: readonly string[], call: EmbeddingsCall): Promise<Float32Array[]> {
    return withDeadline(name, CALL_MS, call.signal, async (signal) => {
      const model = this.parts.registry.get(name);
      if (model.protocol !== 'openai') {
        throw new WaymarkError(
          'bad-usage',
          `The protocol of "${name}" has no embeddings. Add an OpenAI-compatible embedding model, or use a local one.`,
          { action: 'use-local-embedder' },
        );
      }
      return withEndpoint(this.parts.keys, model, signal, (endpoint) =>
        this.withRetries(model, endpoint, texts, { ...call, signal }),
      );
    });
  }

  private async withRetries(
    model: Definition,
    endpoint: Endpoint,
    texts: readonly string[],
    { project, automatic, signal }: EmbeddingsCall,
  ) {
    const { pricing, prices } = await termsOf(model, Date.now);
    const purpose = automatic && prices ? 'live' : 'explicit';
    const meter = new Meter(this.parts.spend, model.name, pricing, { purpose, project, signal });
    const prompt: Prompt = { system: texts.join('\n'), messages: [], maxOutputTokens: 0 };
    const waitOut = retrier(PATIENCE, endpoint, signal);
    for (;;) {
      try {
        let vectors: Float32Array[] = [];
        await meter.attempt(prompt, signal, async (exchange) => {
          vectors = await attempt(endpoint, texts, exchange);
        });
        return vectors;
      } catch (fault) {
        if (!(fault instanceof Fault)) throw fault;
        await waitOut(fault, prompt);
      }
    }
  }
}

/** One plain request, so that a prompt does not wait for an SDK to load. */
async function attempt({ name, baseUrl, model, key }: Endpoint, input: readonly string[], exchange: Exchange) {
  let rows: z.infer<typeof Reply>['data'] = [];
  await transport(
    {
      send: ({ fetch }) =>
        fetch(`${baseUrl.replace(/\/embeddings$/, '')}/embeddings`, {
          method: 'POST',
          headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
          body: JSON.stringify({ model, input }),
        }).catch((cause: unknown) => {
          // The transport knows a failure to connect by this field.
          throw Object.assign(new Error('No reply', { cause }), { status: undefined });
        }),
      events() {
        throw new Fault('not-a-model');
      },
      take(event) {
        const { data, usage } = Reply.safeParse(event).data ?? {};
        const tokens = usage?.prompt_tokens ?? usage?.total_tokens;
        exchange.received.prompt = tokens ? { input: tokens, cached: 0, written: 0 } : undefined;
        exchange.received.completion = { output: 0, thinking: 0 };
        exchange.received.usd = usage?.cost;
        rows = data ?? [];
        return data !== undefined;
      },
    },
    exchange,
  );
  const ordered = rows.toSorted((a, b) => (a.index ?? 0) - (b.index ?? 0));
  if (rows.length === input.length && new Set(rows.map(({ embedding }) => embedding.length)).size === 1) {
    return ordered.map(({ embedding }) => Float32Array.from(embedding));
  }
  throw new WaymarkError(
    'bad-model-output',
    `The model "${name}" did not give one vector for each text. Check that its id is an embedding model's.`,
    { action: 'edit-model', model: name, field: 'modelId' },
  );
}
