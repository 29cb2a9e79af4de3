import * as z from 'zod';
import { WaymarkError } from '../protocol/errors';
import type { ModelField } from '../protocol/fixes';
import type { ModelFields } from '../protocol/models';
import { PRESET_NAMES, PRESETS, PROTOCOLS, type Preset } from '../protocol/presets';
import { EndpointDialect } from './calls/dialect';

/** Where a model's key comes from. A stored key or key command is in the key file, under `id`. */
const KeySource = z.union([
  z.object({ source: z.literal('none') }),
  z.object({ source: z.literal('env'), variable: z.string() }),
  z.object({ source: z.enum(['file', 'command']), id: z.string() }),
]);
export type KeySource = z.infer<typeof KeySource>;

/** A model as it is stored. */
export const ModelDefinition = z.object({
  name: z.string(),
  preset: z.enum(PRESET_NAMES).optional(),
  protocol: z.enum(PROTOCOLS),
  baseUrl: z.string(),
  model: z.string(),
  key: KeySource,
  contextTokens: z.number().optional(),
  prices: z.object({ input: z.number(), output: z.number(), cached: z.number().optional() }).optional(),
  dialect: EndpointDialect.optional(),
});
export type ModelDefinition = z.infer<typeof ModelDefinition>;

/** A smaller window cannot hold the distiller's instructions, a turn and a reply. */
const MIN_CONTEXT_TOKENS = 2048;

/** Makes the error for a bad value. Clients read `fix.field` to learn which value to ask for again. */
export type FieldError = (field: ModelField, message: string) => WaymarkError;

/** `before` is the stored model, and is absent while one is being added. */
export function fieldErrorFor(model: string, before?: ModelDefinition): FieldError {
  return (field, message) =>
    new WaymarkError('bad-usage', message, { action: 'edit-model', model, field, ...(!before && { adding: true }) });
}

export function checkNewName(name: string): void {
  const invalid = fieldErrorFor(name);
  if (/^(?:builtin$|none$|editor:|agent:)/i.test(name)) {
    throw invalid(
      'name',
      'The names "builtin", "none" and those starting with "editor:" or "agent:" are reserved. Choose another.',
    );
  }
  if (!/^[\p{L}\p{N}][\p{L}\p{N}._:/@+-]{0,63}$/u.test(name)) {
    throw invalid('name', 'A model\'s name is up to 64 letters, digits and the marks ". _ - : / @ +", with no spaces.');
  }
}

/** Validates `fields` and applies them to a stored model, or builds a new one. `chooseKeySource` handles the key. */
export function applyFields(fields: ModelFields, before?: ModelDefinition): Omit<ModelDefinition, 'key'> {
  const invalid = fieldErrorFor(fields.name, before);
  const preset: Preset | undefined = fields.preset && PRESETS[fields.preset];
  const url = fields.baseUrl ?? preset?.baseUrl ?? before?.baseUrl;
  const model = fields.model ?? before?.model;
  if (url === undefined)
    throw invalid('address', `A model needs a base URL, or one of the presets: ${PRESET_NAMES.join(', ')}.`);
  if (!model) throw invalid('modelId', "A model needs the provider's id for it.");

  const baseUrl = parseBaseUrl(url, invalid);
  const sameHost = before !== undefined && isSameHost(before.baseUrl, baseUrl);
  const presetOfHost = PRESET_NAMES.find((name) => isSameHost(PRESETS[name].baseUrl, baseUrl));
  const hostProtocol = sameHost ? undefined : presetOfHost && PRESETS[presetOfHost].protocol;
  const protocol = fields.protocol ?? preset?.protocol ?? hostProtocol ?? before?.protocol ?? 'openai';
  const sameEndpoint = before?.baseUrl === baseUrl && before.model === model && before.protocol === protocol;

  const contextTokens = updatedValue(fields.contextTokens, before?.contextTokens);
  if (contextTokens !== undefined && (!Number.isSafeInteger(contextTokens) || contextTokens < MIN_CONTEXT_TOKENS)) {
    throw invalid(
      'context',
      `A context window must be a whole number of at least ${MIN_CONTEXT_TOKENS} tokens. Give the model's real one.`,
    );
  }
  return {
    name: fields.name,
    preset: fields.preset ?? (sameHost ? before.preset : presetOfHost),
    protocol,
    baseUrl,
    model,
    contextTokens,
    prices: updatedPrices(fields, invalid, before),
    dialect: sameEndpoint ? before.dialect : undefined,
  };
}

/** Null clears a value, and undefined keeps it. */
function updatedValue(value: number | null | undefined, before: number | undefined): number | undefined {
  return value === null ? undefined : (value ?? before);
}

function updatedPrices(fields: ModelFields, invalid: FieldError, before?: ModelDefinition): ModelDefinition['prices'] {
  const input = updatedValue(fields.priceIn, before?.prices?.input);
  const output = updatedValue(fields.priceOut, before?.prices?.output);
  const cached = updatedValue(fields.priceCached, before?.prices?.cached);
  if ([input, output, cached].some((price = 0) => price < 0)) throw invalid('prices', 'A price cannot be negative.');
  if (input !== undefined && output !== undefined) return { input, output, cached };
  if (input === undefined && output === undefined && typeof fields.priceCached !== 'number') return undefined;
  throw invalid(
    'prices',
    'A model needs both an input and an output price, in dollars per million tokens, or neither.',
  );
}

export function isSameHost(a: string, b: string): boolean {
  return new URL(a).origin === new URL(b).origin;
}

/** Normalises a base URL. It is shown and logged, so it may hold no secret, and errors do not quote it. */
function parseBaseUrl(text: string, invalid: FieldError): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    throw invalid('address', 'The base URL must start with http:// or https://, as in http://localhost:8080/v1.');
  }
  if (url.username || url.password || url.search || url.hash) {
    throw invalid('address', 'The base URL cannot hold a login, a query or a fragment. Give the key separately.');
  }
  return url.origin + url.pathname.replace(/\/+$/, '').replace(/\/chat\/completions$|(?<=\/v1)\/messages$/, '');
}
