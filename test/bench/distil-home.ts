import { cpSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { KeyStore } from '../../sidecar/models/key-store';
import { ModelRegistry } from '../../sidecar/models/registry';
import { waymarkHome } from '../../sidecar/connect/home';
import { layoutOf } from '../../sidecar/store/layout';
import { MACHINE_FORMAT } from '../../sidecar/store/machine-format';
import { openStore } from '../../sidecar/store/open';
import { sandboxIn } from '../support/sandbox';

const KEY_VARIABLE = 'WAYMARK_BENCH_KEY';

export interface BenchModel {
  /** For `waymark model add`. */
  flags: string[];
  key?: string;
}

/** Reads a model from a copy of the person's store, since opening the store itself would lock and write it. */
export async function modelFromOwnHome(name: string): Promise<BenchModel> {
  const home = waymarkHome();
  const file = join('machine', 'store.sqlite');
  if (!existsSync(join(home, file))) throw new Error(`No models in ${home}. Give --base-url and --id.`);
  const copy = mkdtempSync(join(tmpdir(), 'waymark-bench-'));
  try {
    const { lock } = layoutOf(join(home, file));
    cpSync(join(home, 'machine'), join(copy, 'machine'), { recursive: true, filter: (path) => path !== lock });
    const machine = await openStore(join(copy, file), MACHINE_FORMAT);
    const keys = new KeyStore(home, Date.now);
    const definitions = new ModelRegistry(machine, keys);
    try {
      const definition = definitions.get(name);
      const { preset, protocol, baseUrl, model, contextTokens, prices, key } = definition;
      if (key.source === 'env') keys.offer(key.variable, process.env[key.variable]);
      const priced = { 'price-in': prices?.input, 'price-out': prices?.output, 'price-cached': prices?.cached };
      return {
        flags: flagsOf({ preset, protocol, 'base-url': baseUrl, model, context: contextTokens, ...priced }),
        key: await keys.resolve(definition, new AbortController().signal),
      };
    } finally {
      machine.close();
    }
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}

export function flagsOf(values: Record<string, string | number | undefined>): string[] {
  return Object.entries(values).flatMap(([flag, value]) => (value === undefined ? [] : [`--${flag}`, String(value)]));
}

export interface BenchHome {
  folder: string;
  /** Runs a command, and gives its `data`. */
  waymark: (...args: string[]) => Promise<ReturnType<typeof JSON.parse>>;
  /** Files a transcript into a store. Gives the code of a failure that the model is to blame for, and throws on others. */
  file: (transcript: string, db: string) => Promise<string | undefined>;
}

/** Runs `work` with the built command line in a home of its own, in which `name` is a distiller. */
export async function inScratchHome<Result>(
  name: string,
  model: BenchModel | undefined,
  work: (home: BenchHome) => Promise<Result>,
): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), 'waymark-bench-'));
  const box = sandboxIn(folder);
  const options = { env: { [KEY_VARIABLE]: model?.key } };
  const waymark = (...args: string[]) => box.data(args, options);

  async function file(transcript: string, db: string): Promise<string | undefined> {
    const { stdout } = await box.run(
      ['extract', '--input', transcript, '--db', db, '--distiller', name, '--json'],
      options,
    );
    const { error } = JSON.parse(stdout);
    if (error && !['bad-model-output', 'model-timeout', 'model-server'].includes(error.code))
      throw new Error(error.message);
    return error?.code;
  }

  try {
    if (model) await waymark('model', 'add', name, ...model.flags, ...(model.key ? ['--key-env', KEY_VARIABLE] : []));
    return await work({ folder, waymark, file });
  } finally {
    await box.stop();
    rmSync(folder, { recursive: true, force: true });
  }
}
