import type { Tokens } from '../../protocol/bill';
import type { ModelInfo, Prices } from '../../protocol/models';
import { PRESETS, type Preset } from '../../protocol/presets';
import type { ModelDefinition } from '../definition';

/**
 * Prices tokens in dollars, or returns null with no price on file. `written` is the part of `input` written to cache.
 */
export interface Pricing {
  (tokens: Tokens, written?: number): number | null;
  /** Set when a plan pays for the calls. It gives their list price. */
  list?: Pricing;
}

/** A model's prices and context window. */
export interface ModelSpecs extends Pick<ModelInfo, 'contextTokens' | 'contextFrom' | 'prices'> {
  pricing: Pricing;
}

export const UNPRICED: Pricing = () => null;

/** If the real window is smaller, the server rejects the request and the walker sends less. */
const ASSUMED_CONTEXT_TOKENS = 16_384;
/** No agent offers a model with less, and one call holds far less still. */
const AGENT_CONTEXT_TOKENS = 64_000;
const MILLION = 1_000_000;

/** Uses the figures in the model's definition, and the bundled catalogue for any that it lacks. */
export async function resolveSpecs(model: ModelDefinition, now: () => number): Promise<ModelSpecs> {
  const listed = model.prices && model.contextTokens ? undefined : await lookUpInCatalogue(model, now);
  const preset: Preset | undefined = model.preset && PRESETS[model.preset];
  return {
    contextTokens: model.contextTokens ?? listed?.contextTokens ?? preset?.contextTokens ?? ASSUMED_CONTEXT_TOKENS,
    contextFrom: model.contextTokens ? 'model' : listed?.contextTokens ? 'catalogue' : 'assumed',
    prices: model.prices ? { ...model.prices, from: 'model' } : (listed?.prices ?? null),
    pricing: model.prices ? pricingAt(model.prices) : (listed?.pricing ?? UNPRICED),
  };
}

/** The specs of a model that an agent calls under a plan, so that its catalogue price is only a list price. */
export async function listPricedSpecs(model: string, now: () => number): Promise<ModelSpecs> {
  const preset = model.startsWith('claude') ? 'anthropic' : 'openai';
  const listed = await lookUpInCatalogue({ preset, baseUrl: '', model }, now);
  return {
    contextTokens: AGENT_CONTEXT_TOKENS,
    contextFrom: 'assumed',
    prices: listed?.prices ?? null,
    pricing: Object.assign(() => null, { list: listed?.pricing ?? UNPRICED }),
  };
}

function pricingAt(prices: Prices): Pricing {
  return ({ input, cached, output, thinking }) =>
    (input * prices.input + cached * (prices.cached ?? prices.input) + (output + thinking) * prices.output) / MILLION;
}

const VERSION = /\d{1,2}(?:[.-]\d{1,2})?(?![\w])/;

/**
 * The latest earlier version of a model, such as `claude-sonnet-5-5` for `claude-sonnet-5-6`. Providers release models
 * faster than the catalogue lists them, and a near price lets the dollar cap apply where none would not.
 */
function previousVersion(model: string, listed: string[]): string | undefined {
  const family = (id: string) => id.replace(/-\d{8}$/, '').replace(VERSION, '#');
  const version = (id: string) => (VERSION.exec(id)?.[0] ?? '').replace('-', '.');
  const order = (a: string, b: string) => version(a).localeCompare(version(b), 'en', { numeric: true });
  return listed
    .filter((id) => family(id) === family(model) && order(id, model) < 0)
    .sort(order)
    .at(-1);
}

/**
 * Looks a model up in the bundled catalogue by its provider (the preset, or else the address). The id alone is not
 * enough, since a local server may run a model of the same name for free.
 */
async function lookUpInCatalogue(
  { preset, baseUrl, model }: Pick<ModelDefinition, 'preset' | 'baseUrl' | 'model'>,
  now: () => number,
) {
  if (preset === 'ollama' || (!preset && !baseUrl.startsWith('https:'))) return undefined;
  const { calcPrice, findProvider } = await import('@pydantic/genai-prices');
  const provider = findProvider(preset ? { providerId: preset } : { providerApiUrl: baseUrl });
  if (!provider) return undefined;
  const providerId = provider.id;
  const isListed = calcPrice({}, model, { providerId }) !== null;
  const like = isListed
    ? undefined
    : previousVersion(
        model,
        provider.models.map(({ id }) => id),
      );

  const price = ({ input, cached, output, thinking }: Tokens, written = 0) =>
    calcPrice(
      {
        input_tokens: input + cached,
        cache_read_tokens: cached,
        cache_write_tokens: written,
        output_tokens: output + thinking,
      },
      like ?? model,
      { providerId, timestamp: new Date(now()) },
    );
  // Some prices rise with the size of a request, so the rates shown are those of a small one.
  const sample = (kind: keyof Tokens) => price({ input: 0, cached: 0, output: 0, thinking: 0, [kind]: 1000 });
  const rate = (kind: keyof Tokens) => Number(((sample(kind)?.total_price ?? 0) * 1000).toPrecision(6));

  const entry = sample('input');
  if (!entry) return undefined;
  const contextTokens = entry.model.context_window;
  if (Object.keys(entry.model_price).length === 0) return { contextTokens };
  const prices = {
    input: rate('input'),
    output: rate('output'),
    cached: rate('cached'),
    from: 'catalogue',
    ...(like && { like }),
  } as const;
  const pricing: Pricing = (tokens, written) => price(tokens, written)?.total_price ?? null;
  return { contextTokens, prices, pricing };
}
