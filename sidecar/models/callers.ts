import { WaymarkError } from '../protocol/errors';
import { callEndpoint, withDeadline, type Patience } from './calls/call';
import { firstDialect } from './calls/dialect';
import type { Endpoint, Exchange, Prompt, Received } from './calls/exchange';
import { splitReasoning } from './calls/reasoning';
import { withFields, type Definition } from './definition';
import { withEndpoint, type Keys } from './keys';
import { Meter, type Payer } from './money/meter';
import type { Spend } from './money/spend';
import { termsOf, UNPRICED, type Terms } from './money/terms';
import type { Registry } from './registry';

export interface Answer {
  /** Without the model's reasoning. */
  text: string;
  stop: Received['stop'];
}

export type Ask = (prompt: Prompt) => Promise<Answer>;

/** A model that can be asked, wherever it runs. */
export interface Caller {
  name: string;
  terms: Terms;
  /** Runs one call, which may ask more than once under one deadline and one bill. Rejects with a `WaymarkError`. */
  call<Result>(payer: Payer, work: (ask: Ask) => Promise<Result>): Promise<Result>;
}

/** One of the editor's own models, which only a window can reach. */
export interface EditorModel {
  name: string;
  contextTokens: number;
  /** Gives the whole reply. `onText` takes each new piece of it on the way. */
  complete: (
    prompt: { system: string; user: string },
    options: { signal: AbortSignal; onText: (piece: string) => void },
  ) => Promise<string>;
}

export interface CallerParts {
  registry: Registry;
  keys: Keys;
  spend: Spend;
  patience: Patience;
  now: () => number;
}

type EndpointParts = Omit<CallerParts, 'registry' | 'keys'> & {
  registry: Pick<Registry, 'get' | 'learn'>;
  keys: Pick<Keys, 'resolve' | 'distrust'>;
};

function answerOf({ text, stop }: Received): Answer {
  return { text: splitReasoning(text).answer, stop };
}

/** Each call reads the model afresh, so that a corrected key or address reaches a run that is under way. */
export async function endpointCaller(
  { registry, keys, spend, patience, now }: EndpointParts,
  name: string,
): Promise<Caller> {
  return {
    name,
    terms: await termsOf(registry.get(name), now),
    call: (payer, work) =>
      withDeadline(name, patience.callMs, payer.signal, async (signal) => {
        const model = registry.get(name);
        const meter = new Meter(spend, name, (await termsOf(model, now)).pricing, payer);
        let dialect = model.dialect ?? firstDialect(model);
        return withEndpoint(keys, model, signal, (endpoint) =>
          work((asked) => {
            const prompt = meter.affordable(asked);
            return callEndpoint(endpoint, prompt, {
              dialect,
              onDialect: (learnt) => registry.learn(model, (dialect = learnt)),
              billed: (attempt) => meter.attempt(prompt, signal, attempt),
              patience,
              signal,
            }).then(answerOf);
          }),
        );
      }),
  };
}

/** A model that is not among the person's. Neither it nor its key is stored, and its calls are billed like any other. */
export async function borrowedCaller(parts: CallerParts, endpoint: Endpoint): Promise<Caller> {
  const { name, protocol, baseUrl, model } = endpoint;
  const definition: Definition = { ...withFields({ name, protocol, baseUrl, model }), key: { source: 'none' } };
  const registry: EndpointParts['registry'] = {
    get: () => definition,
    learn: (_, dialect) => void (definition.dialect = dialect),
  };
  const keys = { resolve: () => Promise.resolve(endpoint.key), distrust: () => undefined };
  const caller = await endpointCaller({ ...parts, registry, keys }, name);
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

export function editorCaller({ spend, patience }: CallerParts, model: EditorModel): Caller {
  const { name, contextTokens } = model;
  return {
    name,
    terms: { contextTokens, contextFrom: 'model', prices: null, pricing: UNPRICED },
    call(payer, work) {
      const meter = new Meter(spend, name, UNPRICED, payer);
      return withDeadline(name, patience.callMs, payer.signal, (signal) =>
        work(async (asked) => {
          const prompt = { ...asked, schema: undefined };
          return answerOf(await meter.attempt(prompt, signal, (exchange) => askEditor(model, prompt, exchange)));
        }),
      );
    },
  };
}

/** Ends at the signal even if the window never answers, and ignores whatever comes late. */
async function askEditor(model: EditorModel, prompt: Prompt, { received, onProgress, signal }: Exchange) {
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
