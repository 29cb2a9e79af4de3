import { WaymarkError } from '../protocol/errors';
import { resolveSpecs, UNPRICED, type ModelSpecs } from './billing/model-specs';
import type { SpendLog } from './billing/spend-log';
import { callEndpoint } from './calls/call-endpoint';
import { initialDialect } from './calls/dialect';
import type { Endpoint, AttemptState, ModelPrompt, ReceivedReply } from './calls/call-types';
import { splitReasoning } from './calls/reasoning-tags';
import { withDeadline, type CallTiming } from './calls/timeouts';
import { applyFields, type ModelDefinition } from './definition';
import { withEndpoint, type KeyStore } from './key-store';
import { Meter, type BillingContext } from './billing/meter';
import type { ModelRegistry } from './registry';

export interface ModelAnswer {
  /** The reply, with any reasoning tags removed. */
  text: string;
  stop: ReceivedReply['stop'];
}

export type AskModel = (prompt: ModelPrompt) => Promise<ModelAnswer>;

/** A common interface to the user's models, borrowed models, agents and the editor's models. */
export interface ModelCaller {
  name: string;
  specs: ModelSpecs;
  /** Runs `work`, whose requests share one deadline and one bill. Rejects with a `WaymarkError`. */
  call<Result>(payer: BillingContext, work: (ask: AskModel) => Promise<Result>): Promise<Result>;
}

/** One of the editor's own models, which can be called only through an open window. */
export interface EditorModel {
  name: string;
  contextTokens: number;
  /** Resolves with the whole reply, and streams each new piece to `onText`. */
  complete: (
    prompt: { system: string; user: string },
    options: { signal: AbortSignal; onText: (piece: string) => void },
  ) => Promise<string>;
}

export interface ModelServices {
  registry: ModelRegistry;
  keys: KeyStore;
  spend: SpendLog;
  timing: CallTiming;
  now: () => number;
}

type EndpointServices = Omit<ModelServices, 'registry' | 'keys'> & {
  registry: Pick<ModelRegistry, 'get' | 'saveDialect'>;
  keys: Pick<KeyStore, 'resolve' | 'invalidate'>;
};

export function toAnswer({ text, stop }: ReceivedReply): ModelAnswer {
  return { text: splitReasoning(text).answer, stop };
}

/** Each call re-reads the model's definition, so that a corrected key or address applies to a run in progress. */
export async function endpointCaller(
  { registry, keys, spend, timing, now }: EndpointServices,
  name: string,
): Promise<ModelCaller> {
  return {
    name,
    specs: await resolveSpecs(registry.get(name), now),
    call: (payer, work) =>
      withDeadline(name, timing.callMs, payer.signal, async (signal) => {
        const model = registry.get(name);
        const meter = new Meter(spend, name, (await resolveSpecs(model, now)).pricing, payer);
        let dialect = model.dialect ?? initialDialect(model);
        return withEndpoint(keys, model, signal, (endpoint) =>
          work((requested) => {
            const prompt = meter.limitToBudget(requested);
            return callEndpoint(endpoint, prompt, {
              dialect,
              onDialect: (accepted) => registry.saveDialect(model, (dialect = accepted)),
              metered: (attempt) => meter.attempt(prompt, signal, attempt),
              timing,
              signal,
            }).then(toAnswer);
          }),
        );
      }),
  };
}

/** Calls a model that a gateway client used. Neither it nor its key is stored. Its calls are billed as usual. */
export async function borrowedCaller(services: ModelServices, endpoint: Endpoint): Promise<ModelCaller> {
  const { name, protocol, baseUrl, model } = endpoint;
  const definition: ModelDefinition = { ...applyFields({ name, protocol, baseUrl, model }), key: { source: 'none' } };
  const registry: EndpointServices['registry'] = {
    get: () => definition,
    saveDialect: (_, dialect) => void (definition.dialect = dialect),
  };
  const keys = { resolve: () => Promise.resolve(endpoint.key), invalidate: () => undefined };
  const caller = await endpointCaller({ ...services, registry, keys }, name);
  return {
    ...caller,
    call: (payer, work) =>
      caller.call(payer, work).catch((error: unknown) => {
        if (!(error instanceof WaymarkError) || error.fix?.action !== 'edit-model') throw error;
        // A borrowed model has no definition to edit.
        throw new WaymarkError(error.code, error.message, { action: 'choose-distiller' });
      }),
  };
}

export function editorCaller({ spend, timing }: ModelServices, model: EditorModel): ModelCaller {
  const { name, contextTokens } = model;
  return {
    name,
    specs: { contextTokens, contextFrom: 'model', prices: null, pricing: UNPRICED },
    call(payer, work) {
      const meter = new Meter(spend, name, UNPRICED, payer);
      return withDeadline(name, timing.callMs, payer.signal, (signal) =>
        work(async (requested) => {
          const prompt = { ...requested, schema: undefined };
          return toAnswer(await meter.attempt(prompt, signal, (state) => askEditor(model, prompt, state)));
        }),
      );
    },
  };
}

/** Rejects on abort even if the window never answers, and ignores text that arrives afterwards. */
async function askEditor(model: EditorModel, prompt: ModelPrompt, { received, onProgress, signal }: AttemptState) {
  let open = true;
  const onText = (piece: string) => {
    if (!open) return;
    received.text += piece;
    onProgress();
  };
  try {
    received.text = await new Promise<string>((resolve, reject) => {
      signal.throwIfAborted();
      signal.addEventListener('abort', reject);
      const user = prompt.messages.map(({ content }) => content).join('\n\n');
      model.complete({ system: prompt.system, user }, { signal, onText }).then(resolve, reject);
    });
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof WaymarkError) throw error;
    throw new WaymarkError('model-server', `The editor's model "${model.name}" failed. Try again, or seat another.`);
  } finally {
    open = false;
  }
}
