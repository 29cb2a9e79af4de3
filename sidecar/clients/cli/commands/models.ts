import type { Command } from 'commander';
import { WaymarkError } from '../../../protocol/errors';
import type { ModelInfo } from '../../../protocol/models';
import { describeBill, formatCount, plural } from '../../../wording/format';
import { withFix } from '../../../wording/fixes';
import { addSeatCommand, describeSeats } from './seat';
import { action, type CommandContext, type CommandResult } from '../action';
import { readModelFields, withModelOptions, type ModelOptions } from './model-options';
import { ask, columns, indent, isInteractive, joinLines, printStatus } from '../terminal';

const ADD_EXAMPLES = `
Examples:
  waymark model add haiku --preset anthropic --model claude-haiku-4-5 --key-stdin
  waymark model add local --base-url http://localhost:8080/v1 --model qwen3-8b --context 16384

A preset with no key option reads its provider's usual variable, such as ANTHROPIC_API_KEY.`;

export function addModelCommands(program: Command): void {
  const model = program.command('model').description('add, list, edit, test and remove models');

  withModelOptions(model.command('add').description('add an OpenAI-compatible or Anthropic endpoint'))
    .addHelpText('after', ADD_EXAMPLES)
    .action(action((cli, name: string, options: ModelOptions) => saveModel(cli, 'add', name, options)));

  model
    .command('list')
    .description('show the models and the seats')
    .action(
      action(async ({ request }) => {
        const data = await request('models/list', {});
        const listed = data.models.map(describeModel).join('\n\n') || 'No models yet. See "waymark model add --help".';
        return { data, text: `${listed}\n\n${describeSeats(data.seats, data.agents)}` };
      }),
    );

  withModelOptions(model.command('edit').description('change a model; what is left out, or a blank key, is kept'))
    .option('--keep-key', 'send the present key to the new host of --base-url')
    .action(action((cli, name: string, options: ModelOptions) => saveModel(cli, 'edit', name, options)));

  model
    .command('test')
    .description('have a model distil one sample turn; the call is billed like any other')
    .argument('<name>', "the model's name, or an agent seat such as agent:codex")
    .action(
      action(async ({ request }, name: string) => {
        const data = await request('models/test', { name });
        const outcome = `took ${plural(data.notes, 'note')} from the sample turn`;
        return {
          data,
          text: `${name} answered in ${formatCount(data.elapsedMs)} ms and ${outcome}.\nBill: ${describeBill(data.bill)}`,
          warnings: data.notes === 0 ? ['The sample holds a decision, so this model may be too weak to distil.'] : [],
        };
      }),
    );

  model
    .command('remove')
    .description('remove a model and its key')
    .argument('<name>', "the model's name")
    .action(
      action(async ({ request }, name: string) => {
        const data = await request('models/remove', { name });
        const warnings = data.brokenSeats.map(
          (seat) => `The ${seat} seat still names ${name}, and is broken until you run "waymark seat ${seat} NAME".`,
        );
        return { data, text: `Removed ${name}.`, warnings };
      }),
    );

  addSeatCommand(program);
}

async function saveModel(
  { request, json }: CommandContext,
  verb: 'add' | 'edit',
  name: string,
  options: ModelOptions,
): Promise<CommandResult> {
  let data = await request(`models/${verb}`, await readModelFields(name, options)).catch((error: unknown) => {
    throw verb === 'edit' ? withKeyOptions(error, options) : error;
  });
  const warnings: string[] = [];
  if (verb === 'add' && !data.prices && options.priceIn === undefined) {
    const prices = isInteractive() && !json ? await askForPrices(name) : undefined;
    if (prices) data = await request('models/edit', { name, ...prices });
    else
      warnings.push(
        withFix(`${name} has no price on file, so dollar caps and budgets do not apply to it.`, {
          action: 'edit-model',
          model: name,
          field: 'prices',
        }),
      );
  }
  const { key } = data;

  // On connecting, the client sent only the key variables that models used until this change.
  if (key.source === 'env') {
    const value = process.env[key.variable]?.trim();
    if (value) await request('models/keys', { values: { [key.variable]: value } });
    else if (!key.handedOver) warnings.push(`${key.variable} is not set here, so the model has no key yet.`);
    key.handedOver ||= Boolean(value);
  }
  if (options.keyStdin && key.source === 'none') warnings.push('Standard input was blank, so the model has no key.');

  const next = `\nTry it with "waymark model test ${name}", and use it with "waymark seat primary ${name}".`;
  return { data, text: joinLines(describeModel(data), verb === 'add' && next), warnings };
}

/** Undefined if the user leaves an answer blank. */
async function askForPrices(name: string): Promise<{ priceIn: number; priceOut: number } | undefined> {
  async function askPrice(tokens: string): Promise<number | undefined> {
    for (;;) {
      const answer = (await ask(`Dollars per million ${tokens} tokens:`)).replace(/^\$/, '');
      if (/^(?:\d+\.?\d*|\.\d+)?$/.test(answer)) return answer === '' ? undefined : Number(answer);
      printStatus('Give a number such as 12 or 0.5.');
    }
  }
  printStatus(`${name} has no price on file. Dollar caps need one. Give 0 if it is free, or nothing to skip.`);
  const priceIn = await askPrice('input');
  const priceOut = priceIn === undefined ? undefined : await askPrice('output');
  return priceIn === undefined || priceOut === undefined ? undefined : { priceIn, priceOut };
}

/** Moving a model to another host needs a decision about its key. The fix names only the option for a new key. */
function withKeyOptions(error: unknown, { baseUrl, preset, keyStdin, keyEnv }: ModelOptions): unknown {
  const movesWithoutKey = (baseUrl ?? preset) !== undefined && !keyStdin && keyEnv === undefined;
  if (
    !movesWithoutKey ||
    !(error instanceof WaymarkError) ||
    error.fix?.action !== 'edit-model' ||
    error.fix.field !== 'key'
  )
    return error;
  return new WaymarkError(
    error.code,
    `${error.message} --keep-key sends the present key, and --no-key sends none.`,
    error.fix,
  );
}

const CONTEXT_SOURCE_LABELS = { model: '', catalogue: ', from the catalogue', assumed: ', assumed; --context sets it' };

function describeModel(model: ModelInfo): string {
  const rows = [
    ['model', `${model.model} at ${model.baseUrl} (${model.protocol} protocol)`],
    ['key', describeKey(model.key)],
    ['context', `${formatCount(model.contextTokens)} tokens${CONTEXT_SOURCE_LABELS[model.contextFrom]}`],
    ['price', describePrices(model.prices)],
  ];
  return joinLines([model.name, ...model.seats.map((seat) => `(${seat} seat)`)].join(' '), indent(columns(rows)));
}

function describeKey(key: ModelInfo['key']): string {
  if (key.source === 'env') return `from the variable ${key.variable}${key.handedOver ? '' : ', which is not set'}`;
  return { none: 'none', file: 'stored', command: 'from a command' }[key.source];
}

function describePrices(prices: ModelInfo['prices']): string {
  if (!prices) return 'none on file';
  const { input, output, cached = input, from, like } = prices;
  const source = like ? `, assumed to be as for ${like}` : from === 'catalogue' ? ', from the catalogue' : '';
  return `$${input} in, $${cached} cached, $${output} out per million tokens${source}`;
}
