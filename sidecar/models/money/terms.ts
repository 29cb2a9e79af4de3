import type { Tokens } from '../../protocol/bill';
import type { ModelInfo, Prices } from '../../protocol/models';
import { PRESETS, type Preset } from '../../protocol/presets';
import type { Definition } from '../definition';

/** The cost of some tokens, of whose `input` the provider wrote `written` to its cache. Null when there is no price. */
export type Pricing = (tokens: Tokens, written?: number) => number | null;

/** What a model charges and how much it takes in. */
export interface Terms extends Pick<ModelInfo, 'contextTokens' | 'contextFrom' | 'prices'> {
  pricing: Pricing;
}

export const UNPRICED: Pricing = () => null;

/** A server with a smaller window says so, and the walker then sends less. */
const ASSUMED_CONTEXT_TOKENS = 16_384;
const MILLION = 1_000_000;

/** The model's own figures, and the catalogue's where it has none. */
export async function termsOf(model: Definition, now: () => number): Promise<Terms> {
  const listed = model.prices && model.contextTokens ? undefined : await lookUp(model, now);
  const preset: Preset | undefined = model.preset && PRESETS[model.preset];
  return {
    contextTokens: model.contextTokens ?? listed?.contextTokens ?? preset?.contextTokens ?? ASSUMED_CONTEXT_TOKENS,
    contextFrom: model.contextTokens ? 'model' : listed?.contextTokens ? 'catalogue' : 'assumed',
    prices: model.prices ? { ...model.prices, from: 'model' } : (listed?.prices ?? null),
    pricing: model.prices ? pricingAt(model.prices) : (listed?.pricing ?? UNPRICED),
  };
}

function pricingAt(prices: Prices): Pricing {
  return ({ input, cached, output, thinking }) =>
    (input * prices.input + cached * (prices.cached ?? prices.input) + (output + thinking) * prices.output) / MILLION;
}

/**
 * Finds a model by its provider, which is its preset or else its address, and never by its id alone: a local server
 * may run a model of the same name for nothing. The catalogue is bundled, and nothing is fetched.
 */
async function lookUp({ preset, baseUrl, model }: Definition, now: () => number) {
  if (preset === 'ollama' || (!preset && !baseUrl.startsWith('https:'))) return undefined;
  const { calcPrice, findProvider } = await import('@pydantic/genai-prices');
  const providerId = findProvider(preset ? { providerId: preset } : { providerApiUrl: baseUrl })?.id;
  if (!providerId) return undefined;

  const price = ({ input, cached, output, thinking }: Tokens, written = 0) =>
    calcPrice(
      {
        input_tokens: input + cached,
        cache_read_tokens: cached,
        cache_write_tokens: written,
        output_tokens: output + thinking,
      },
      model,
      { providerId, timestamp: new Date(now()) },
    );
  // Some prices rise with the size of a request, so the rates shown are those of a small one.
  const sample = (kind: keyof Tokens) => price({ input: 0, cached: 0, output: 0, thinking: 0, [kind]: 1000 });
  const rate = (kind: keyof Tokens) => Number(((sample(kind)?.total_price ?? 0) * 1000).toPrecision(6));

  const entry = sample('input');
  if (!entry) return undefined;
  const contextTokens = entry.model.context_window;
  if (Object.keys(entry.model_price).length === 0) return { contextTokens };
  const prices = { input: rate('input'), output: rate('output'), cached: rate('cached'), from: 'catalogue' } as const;
  const pricing: Pricing = (tokens, written) => price(tokens, written)?.total_price ?? null;
  return { contextTokens, prices, pricing };
}
