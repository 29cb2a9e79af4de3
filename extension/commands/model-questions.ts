import * as vscode from 'vscode';
import type { Failure } from '../../sidecar/protocol/errors';
import type { ModelField } from '../../sidecar/protocol/fixes';
import type { ModelFields, ModelInfo, Prices } from '../../sidecar/protocol/models';
import { PRESET_NAMES, PRESETS, type Preset } from '../../sidecar/protocol/presets';
import { amountProblem, parseAmount } from '../../sidecar/text/amounts';
import { formatCount } from '../../sidecar/wording/format';
import { describePrices } from '../../webview/shared/labels';
import { plainLabel } from '../plain-text';
import { answerOrCancel, askText, validateRequired } from './dialogs';

const ADD_TITLE = 'Add a model';

type Change = Omit<ModelFields, 'name'>;

function askAddress(title: string, value?: string): Promise<string> {
  const validateInput = (text: string) =>
    /^https?:\/\//i.test(text.trim()) && URL.canParse(text.trim())
      ? undefined
      : 'Give an address that starts with http:// or https://.';
  return askText(title, 'The endpoint’s address', { value, placeHolder: 'http://localhost:8080/v1', validateInput });
}

function askKey(title: string, prompt: string, optional: boolean): Promise<string> {
  return askText(title, `${prompt}. It is kept in a file that only you can read.`, {
    password: true,
    validateInput: optional ? undefined : validateRequired,
  });
}

/** With `ifEmpty`, which says what an empty answer does, the answer may be null. */
async function askNumber(title: string, prompt: string, value?: number, ifEmpty?: string): Promise<number | null> {
  const text = await askText(title, ifEmpty ? `${prompt}. Leave it empty ${ifEmpty}.` : `${prompt}.`, {
    value: value?.toString(),
    validateInput: (typed) => amountProblem(typed, { optional: ifEmpty !== undefined }),
  });
  return parseAmount(text) ?? null;
}

/** A model has both prices or neither, so only the first may be left empty. */
async function askPrices(title: string, ifEmpty: string, before?: Prices | null): Promise<Change> {
  const priceIn = await askNumber(
    title,
    'Dollars per million input tokens, or 0 if it is free',
    before?.input,
    ifEmpty,
  );
  const priceOut =
    priceIn === null ? null : await askNumber(title, 'Dollars per million output tokens', before?.output);
  return { priceIn, priceOut };
}

export async function askForModel(): Promise<ModelFields> {
  const title = ADD_TITLE;
  const providers: (vscode.QuickPickItem & { fields: Change })[] = [
    ...PRESET_NAMES.map((preset) => ({
      label: PRESETS[preset].label,
      description: PRESETS[preset].baseUrl,
      fields: { preset },
    })),
    { label: 'Another OpenAI-compatible endpoint', fields: { protocol: 'openai' } },
    { label: 'Another Anthropic-compatible endpoint', fields: { protocol: 'anthropic' } },
  ];
  const { fields } = await answerOrCancel(
    vscode.window.showQuickPick(providers, { title, placeHolder: 'Provider', ignoreFocusOut: true }),
  );
  const preset: Preset | undefined = fields.preset && PRESETS[fields.preset];
  const baseUrl = preset ? undefined : await askAddress(title);
  const model = await askText(title, 'The provider’s id for the model');
  const key = preset
    ? preset.keyVariable && (await askKey(title, `Your ${preset.label} key`, false))
    : await askKey(title, 'The key, if it needs one', true);
  const name = await askText(title, 'Your name for it', {
    value: model.replace(/^.*\//, '').replace(/[^\w.-]+/g, '-'),
  });
  return { ...fields, name, baseUrl, model, key };
}

/** For a new model with no price on file. */
export async function askForPrices({ name }: ModelInfo): Promise<ModelFields> {
  return {
    name,
    ...(await askPrices(`${name} has no price on file, which the daily dollar cap needs`, 'to give no prices')),
  };
}

/**
 * Asks again for the one field that the sidecar rejected. Undefined if the failure names none of the fields asked for.
 */
export async function askAgain(
  { name, baseUrl }: ModelFields,
  { code, message, fix }: Failure,
): Promise<Partial<ModelFields> | undefined> {
  if (code !== 'bad-usage' || fix?.action !== 'edit-model') return undefined;
  const reason = plainLabel(message);
  if (fix.field === 'name') return { name: await askText(ADD_TITLE, reason, { value: name }) };
  if (fix.field === 'address') return { baseUrl: await askText(ADD_TITLE, reason, { value: baseUrl }) };
  return fix.field === 'key' ? { key: await askText(ADD_TITLE, reason, { password: true }) } : undefined;
}

/** Asks for the new value of `field`. With no field, it first asks which one to change. */
export async function askForChange(
  { name, model, baseUrl, contextTokens, prices }: ModelInfo,
  field?: string,
): Promise<ModelFields> {
  const title = `Edit ${name}`;
  const changes: (vscode.QuickPickItem & { field: ModelField; ask: () => Promise<Change> })[] = [
    { field: 'key', label: 'Key', ask: async () => ({ key: await askKey(title, 'The new key', false) }) },
    {
      field: 'modelId',
      label: 'Model id',
      description: plainLabel(model),
      ask: async () => ({ model: await askText(title, 'The provider’s id for the model', { value: model }) }),
    },
    {
      field: 'address',
      label: 'Address',
      description: plainLabel(baseUrl),
      async ask() {
        const address = await askAddress(title, baseUrl);
        if (new URL(address).origin === new URL(baseUrl).origin) return { baseUrl: address };
        const key = await askKey(title, 'The key for this other host, if it needs one', true);
        return { baseUrl: address, ...(key ? { key } : { keyAction: 'remove' }) };
      },
    },
    {
      field: 'prices',
      label: 'Prices',
      description: describePrices(prices),
      ask: () => askPrices(title, 'to remove both of the prices that you gave', prices),
    },
    {
      field: 'context',
      label: 'Context window',
      description: `${formatCount(contextTokens)} tokens`,
      ask: async () => ({ contextTokens: await askNumber(title, 'Tokens', contextTokens, 'for the default') }),
    },
  ];
  const change =
    changes.find((one) => one.field === field) ??
    (await answerOrCancel(vscode.window.showQuickPick(changes, { title })));
  return { name, ...(await change.ask()) };
}
