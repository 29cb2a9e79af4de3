import { exec } from 'node:child_process';
import { join } from 'node:path';
import * as z from 'zod';
import { failureOf, WaymarkError } from '../protocol/errors';
import { readIfPresent, writeDurably } from '../system/files';
import { parseJson } from '../system/json';
import type { Endpoint } from './calls/call-types';
import type { ModelDefinition } from './definition';

const KeyFile = z.record(z.string(), z.string());
const COMMAND_TIMEOUT_MS = 60_000;
/** Long enough that a password manager does not ask on every walk, and short enough for tokens that expire. */
const COMMAND_KEY_TTL_MS = 5 * 60_000;

/** Only printable ASCII can go in a header, and Node's error for anything else would quote the key. */
export function isUsableKey(key: string): boolean {
  return /^[!-~]+$/.test(key);
}

/**
 * Stores and resolves API keys. They are kept out of the machine store, whose journal and snapshots retain old values.
 */
export class KeyStore {
  private readonly file: string;
  private readonly variables = new Map<string, string>();
  private readonly commandKeys = new Map<string, { key: string; at: number }>();

  constructor(
    private readonly home: string,
    private readonly now: () => number,
  ) {
    this.file = join(home, 'keys.json');
  }

  put(id: string, secret: string): void {
    writeDurably(this.file, JSON.stringify({ ...this.read(), [id]: secret }));
  }

  /** Deletes every secret that none of these models uses. */
  pruneUnused(models: ModelDefinition[]): void {
    const used = new Set(models.map(({ key }) => ('id' in key ? key.id : 'variable' in key && key.variable)));
    for (const cache of [this.variables, this.commandKeys])
      for (const id of cache.keys()) if (!used.has(id)) cache.delete(id);
    const all = Object.entries(this.read());
    const kept = all.filter(([id]) => used.has(id));
    if (kept.length < all.length) writeDurably(this.file, JSON.stringify(Object.fromEntries(kept)));
  }

  /** Keeps a variable's value in memory. A blank value from one client does not erase another client's. */
  offer(variable: string, value: string | undefined): void {
    if (value?.trim()) this.variables.set(variable, value.trim());
  }

  offered(variable: string): string | undefined {
    return this.variables.get(variable);
  }

  /** Makes the next call run the model's key command again. */
  invalidate({ key }: ModelDefinition): void {
    if (key.source === 'command') this.commandKeys.delete(key.id);
  }

  /** Undefined for a model that needs no key. */
  async resolve({ name, key }: ModelDefinition, signal: AbortSignal): Promise<string | undefined> {
    if (key.source === 'none') return undefined;
    const missing = (problem: string, field: 'key' | 'keyCommand' = 'key') =>
      new WaymarkError('model-login', `The model "${name}" has no key: ${problem}.`, {
        action: 'edit-model',
        model: name,
        field,
      });
    if (key.source === 'env') {
      const value = this.variables.get(key.variable);
      if (value && isUsableKey(value)) return value;
      throw missing(
        `${key.variable} ${value ? 'does not hold one' : 'is not set'}. Set it where your editor, your agent or Waymark ` +
          'starts, or store a key',
      );
    }
    const secret = this.read()[key.id];
    if (!secret) throw missing(`it is not in ${this.file}. Give it again`);
    if (key.source === 'file') return secret;

    const cached = this.commandKeys.get(key.id);
    if (cached && Math.abs(this.now() - cached.at) < COMMAND_KEY_TTL_MS) return cached.key;
    const { line, problem } = await runKeyCommand(secret, this.home, signal);
    signal.throwIfAborted();
    if (problem ?? !isUsableKey(line)) {
      throw missing(`its key command ${problem ?? 'printed none'}. Try it in a terminal, and correct it`, 'keyCommand');
    }
    this.commandKeys.set(key.id, { key: line, at: this.now() });
    return line;
  }

  private read(): Record<string, string> {
    const keys = parseJson(readIfPresent(this.file)?.toString() ?? '{}', KeyFile);
    if (keys) return keys;
    throw new WaymarkError('file-error', `${this.file} is damaged. Repair or delete it, then give the keys again.`);
  }
}

/** Runs `work` with the model's endpoint and key. If the key is rejected, any cached copy is dropped. */
export async function withEndpoint<Result>(
  keys: Pick<KeyStore, 'resolve' | 'invalidate'>,
  model: ModelDefinition,
  signal: AbortSignal,
  work: (endpoint: Endpoint) => Promise<Result>,
): Promise<Result> {
  try {
    return await work({ ...model, key: await keys.resolve(model, signal) });
  } catch (error) {
    if (failureOf(error).code === 'model-login') keys.invalidate(model);
    throw error;
  }
}

/** Neither the command nor its output is quoted in `problem`, since either may hold the key. */
function runKeyCommand(command: string, cwd: string, signal: AbortSignal): Promise<{ line: string; problem?: string }> {
  return new Promise((resolve) => {
    const child = exec(command, { cwd, signal, timeout: COMMAND_TIMEOUT_MS, windowsHide: true }, (error, stdout) => {
      const [line = ''] = stdout.trim().split(/\s*\n/);
      if (!error) resolve({ line });
      else resolve({ line: '', problem: error.killed ? 'took too long' : `failed with code ${error.code ?? 1}` });
    });
    child.stdin?.end();
  });
}
