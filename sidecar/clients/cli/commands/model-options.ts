import { Option, type Command } from 'commander';
import { WaymarkError } from '../../../protocol/errors';
import type { ModelFields } from '../../../protocol/models';
import { PRESET_NAMES, PROTOCOLS } from '../../../protocol/presets';
import { amount, noneToNull, orNone, readText, wholeNumber, type NumberOrNone } from '../arguments';
import { askSecret } from '../terminal';

export interface ModelOptions extends Pick<
  ModelFields,
  'preset' | 'protocol' | 'baseUrl' | 'model' | 'keyEnv' | 'keyCommand'
> {
  keyStdin?: boolean;
  /** False after `--no-key`. */
  key?: boolean;
  apiKey?: string;
  keepKey?: boolean;
  context?: NumberOrNone;
  priceIn?: NumberOrNone;
  priceOut?: NumberOrNone;
  priceCached?: NumberOrNone;
}

/** Adds the argument and options that `model add` and `model edit` share. */
export function withModelOptions(command: Command): Command {
  return (
    command
      .argument('<name>', 'your name for the model')
      .addOption(
        new Option('--preset <provider>', "use this provider's address, protocol and prices").choices(PRESET_NAMES),
      )
      .option('--base-url <url>', "the endpoint's address, such as http://localhost:8080/v1")
      .option('--model <id>', "the provider's id for the model")
      .addOption(new Option('--protocol <name>', 'what the endpoint speaks; most speak openai').choices(PROTOCOLS))
      .option('--key-stdin', 'read the key from standard input, and keep it in a file that only you can read')
      .option('--key-env <variable>', 'take the key from this environment variable, and never store it')
      .option('--key-command <command>', 'take the key from the first line that this command prints')
      .option('--no-key', 'send no key')
      // Declared only to be refused. Otherwise Commander would suggest --no-key, which deletes the key.
      .addOption(new Option('--key, --api-key <key>').hideHelp())
      .option('--context <tokens>', 'the context window, or "none" to clear it', orNone(wholeNumber(1)))
      .option('--price-in <usd>', 'dollars per million input tokens, or "none"', orNone(amount))
      .option('--price-out <usd>', 'dollars per million output and thinking tokens, or "none"', orNone(amount))
      .option('--price-cached <usd>', 'dollars per million cached input tokens (default: as input)', orNone(amount))
  );
}

export async function readModelFields(name: string, options: ModelOptions): Promise<ModelFields> {
  const { preset, protocol, baseUrl, model, keyEnv, keyCommand } = options;
  if (options.apiKey !== undefined) {
    throw new WaymarkError(
      'bad-usage',
      'A key in an argument is seen by other programs and kept in your shell’s history. Use --key-stdin, which asks for it.',
    );
  }
  return {
    name,
    preset,
    protocol,
    baseUrl,
    model,
    key: options.keyStdin ? await readKey() : undefined,
    keyEnv,
    keyCommand,
    keyAction: options.key === false ? 'remove' : options.keepKey ? 'keep' : undefined,
    contextTokens: noneToNull(options.context),
    priceIn: noneToNull(options.priceIn),
    priceOut: noneToNull(options.priceOut),
    priceCached: noneToNull(options.priceCached),
  };
}

async function readKey(): Promise<string> {
  return process.stdin.isTTY ? askSecret('Key') : readText('-');
}
