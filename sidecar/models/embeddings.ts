import * as z from 'zod';
import { WaymarkError } from '../protocol/errors';
import { resolveSpecs } from './billing/model-specs';
import type { ModelServices } from './callers';
import { AttemptError } from './calls/attempt-error';
import type { Endpoint, AttemptState, ModelPrompt } from './calls/call-types';
import { Count, lenient } from './calls/lenient-fields';
import { withRetries } from './calls/retries';
import { DEFAULT_TIMING, withDeadline } from './calls/timeouts';
import { transport } from './calls/transport';
import type { ModelDefinition } from './definition';
import { withEndpoint } from './key-store';
import { Meter } from './billing/meter';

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

/** Calls the user's models as OpenAI-compatible embeddings endpoints. */
export class Embeddings {
  constructor(private readonly services: ModelServices) {}

  get registry() {
    return this.services.registry;
  }

  /** Returns a vector for each text, all of the same length. Every attempt is billed. Rejects with a `WaymarkError`. */
  embed(name: string, texts: readonly string[], call: EmbeddingsCall): Promise<Float32Array[]> {
    return withDeadline(name, CALL_MS, call.signal, async (signal) => {
      const model = this.services.registry.get(name);
      if (model.protocol !== 'openai') {
        throw new WaymarkError(
          'bad-usage',
          `The protocol of "${name}" has no embeddings. Add an OpenAI-compatible embedding model, or use a local one.`,
          { action: 'use-local-embedder' },
        );
      }
      return withEndpoint(this.services.keys, model, signal, (endpoint) =>
        this.request(model, endpoint, texts, { ...call, signal }),
      );
    });
  }

  private async request(
    model: ModelDefinition,
    endpoint: Endpoint,
    texts: readonly string[],
    { project, automatic, signal }: EmbeddingsCall,
  ) {
    const { pricing, prices } = await resolveSpecs(model, Date.now);
    const purpose = automatic && prices ? 'live' : 'explicit';
    const meter = new Meter(this.services.spend, model.name, pricing, { purpose, project, signal });
    const prompt: ModelPrompt = { system: texts.join('\n'), messages: [], maxOutputTokens: 0 };
    let vectors: Float32Array[] = [];
    await withRetries({ endpoint, prompt, backoff: DEFAULT_TIMING, signal }, () =>
      meter.attempt(prompt, signal, async (state) => {
        vectors = await attempt(endpoint, texts, state);
      }),
    );
    return vectors;
  }
}

/** Uses `fetch` directly, so that recall for a prompt does not wait for an SDK to load. */
async function attempt({ name, baseUrl, model, key }: Endpoint, input: readonly string[], state: AttemptState) {
  let rows: z.infer<typeof Reply>['data'] = [];
  await transport(
    {
      send: ({ fetch }) =>
        fetch(`${baseUrl.replace(/\/embeddings$/, '')}/embeddings`, {
          method: 'POST',
          headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
          body: JSON.stringify({ model, input }),
        }).catch((cause: unknown) => {
          // `transport` recognises a connection failure by a `status` field, which the SDKs' errors have.
          throw Object.assign(new Error('No reply', { cause }), { status: undefined });
        }),
      events() {
        throw new AttemptError('not-a-model');
      },
      readEvent(event) {
        const { data, usage } = Reply.safeParse(event).data ?? {};
        const tokens = usage?.prompt_tokens ?? usage?.total_tokens;
        state.received.prompt = tokens ? { input: tokens, cached: 0, written: 0 } : undefined;
        state.received.completion = { output: 0, thinking: 0 };
        state.received.usd = usage?.cost;
        rows = data ?? [];
        return data !== undefined;
      },
    },
    state,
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
