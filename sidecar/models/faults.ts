import { failureOf, type Failure } from '../protocol/errors';
import { isModelFault } from '../protocol/model-faults';
import type { Store } from '../store/store';
import { sha256 } from '../system/ids';
import type { KeyStore } from './key-store';
import type { ModelRegistry } from './registry';

/** Short enough to say nothing of a key that went into it. */
const STAMP_CHARS = 8;

/**
 * Remembers why each model's last call failed, whoever made it. A fault is gone once the model answers, or its address,
 * id or key changes.
 */
export class ModelFaults {
  constructor(
    private readonly machine: Store,
    private readonly registry: ModelRegistry,
    private readonly keys: KeyStore,
  ) {}

  of(name: string): Failure | undefined {
    const sql = 'SELECT failure FROM model_faults WHERE name = ? AND stamp = ?';
    const [row] = this.machine.all<{ failure: string }>(sql, [name, this.stampOf(name)]);
    return row && (JSON.parse(row.failure) as Failure);
  }

  all(): (Failure & { name: string })[] {
    return this.machine.all<{ name: string }>('SELECT name FROM model_faults ORDER BY name').flatMap(({ name }) => {
      const fault = this.of(name);
      return fault ? { name, ...fault } : [];
    });
  }

  /** Changes whenever the way that a model is reached does. */
  stampOf(name: string): string {
    const { protocol, baseUrl, model, key } = this.registry.find(name) ?? {};
    const offered = key?.source === 'env' ? this.keys.offered(key.variable) : undefined;
    return sha256(JSON.stringify([name, protocol, baseUrl, model, key, offered])).slice(0, STAMP_CHARS);
  }

  /** Runs one call of a model, and records how it ended. */
  async watch<Result>(name: string, call: () => Promise<Result>): Promise<Result> {
    const stamp = this.stampOf(name);
    try {
      const result = await call();
      this.clear(name);
      return result;
    } catch (error) {
      const failure = failureOf(error);
      if (isModelFault(failure.code) && stamp === this.stampOf(name))
        this.machine.run('INSERT OR REPLACE INTO model_faults VALUES (?, ?, ?)', [
          name,
          stamp,
          JSON.stringify(failure),
        ]);
      // The model took the key and answered, though not usefully.
      else if (failure.code === 'bad-model-output' || failure.code === 'model-context') this.clear(name);
      throw error;
    }
  }

  clear(name: string): void {
    this.machine.run('DELETE FROM model_faults WHERE name = ?', [name]);
  }
}
