import type { ModelFields } from '../protocol/models';
import { PRESETS, type Preset } from '../protocol/presets';
import { newId } from '../system/ids';
import { fieldErrorFor, isSameHost, type ModelDefinition, type KeySource } from './definition';
import { isUsableKey } from './key-store';

/** Where a model's key comes from after an add or an edit, and the new secret for the key file if there is one. */
export function chooseKeySource(
  fields: ModelFields,
  baseUrl: string,
  before?: ModelDefinition,
): { key: KeySource; secret?: string } {
  const invalid = fieldErrorFor(fields.name, before);
  const [key, variable, command] = [fields.key, fields.keyEnv, fields.keyCommand].map((text) => text?.trim());
  if ([key, variable, command, fields.keyAction].filter(Boolean).length > 1) {
    throw invalid('key', 'Give the key in one way only: the key itself, an environment variable or a command.');
  }
  if (key) {
    if (!isUsableKey(key)) throw invalid('key', 'A key is one line of ASCII with no spaces. Check what was pasted.');
    return { key: { source: 'file', id: newId() }, secret: key };
  }
  if (command) return { key: { source: 'command', id: newId() }, secret: command };
  if (variable) {
    // Catch a pasted key that is also a valid variable name. Such keys have a long run of mixed-case characters.
    const looksLikeKey = /[a-z]/.test(variable) && /[A-Z]/.test(variable) && /[^_]{24}/.test(variable);
    if (!/^[A-Za-z_]\w*$/.test(variable) || looksLikeKey) {
      throw invalid('key', "Give the name of the key's variable, such as OPENAI_API_KEY, and not its value.");
    }
    return { key: { source: 'env', variable } };
  }
  if (fields.keyAction === 'remove') return { key: { source: 'none' } };
  return { key: before ? keptKey(before, baseUrl, fields.keyAction === 'keep') : presetKey(fields, baseUrl) };
}

/** A key follows its model to another host only when the user confirms it. */
function keptKey(before: ModelDefinition, baseUrl: string, confirmed: boolean): KeySource {
  if (confirmed || before.key.source === 'none' || isSameHost(before.baseUrl, baseUrl)) return before.key;
  throw fieldErrorFor(before.name, before)(
    'key',
    `The key of "${before.name}" was given for ${new URL(before.baseUrl).origin}. For ${new URL(baseUrl).origin}, ` +
      'give a key again, or choose to keep the same key or to send no key.',
  );
}

/** A provider's usual variable is used only at that provider's own address. */
function presetKey({ preset: name }: ModelFields, baseUrl: string): KeySource {
  const preset: Preset | undefined = name && PRESETS[name];
  const variable = preset && isSameHost(preset.baseUrl, baseUrl) ? preset.keyVariable : undefined;
  return variable ? { source: 'env', variable } : { source: 'none' };
}
