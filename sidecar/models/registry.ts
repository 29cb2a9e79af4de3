import { WaymarkError } from '../protocol/errors';
import type { ModelFields } from '../protocol/models';
import type { Store } from '../store/store';
import type { Dialect } from './calls/dialect';
import { checkNewName, Definition, withFields } from './definition';
import { keyFor } from './key-choice';
import type { Keys } from './keys';

/** The person's models, by name. */
export class Registry {
  constructor(
    private readonly machine: Store,
    private readonly keys: Keys,
  ) {}

  all(): Definition[] {
    const rows = this.machine.all<{ definition: string }>('SELECT definition FROM models ORDER BY name');
    return rows.map(({ definition }) => Definition.parse(JSON.parse(definition)));
  }

  find(name: string): Definition | undefined {
    return this.all().find((model) => model.name === name);
  }

  get(name: string): Definition {
    const model = this.find(name);
    if (model) return model;
    const names = this.all().map((other) => other.name);
    const others = names.length > 0 ? ` The models are: ${names.join(', ')}.` : '';
    throw new WaymarkError('not-found', `There is no model "${name}".${others}`, { action: 'add-model' });
  }

  add(fields: ModelFields): void {
    checkNewName(fields.name);
    if (this.find(fields.name)) {
      throw new WaymarkError(
        'bad-usage',
        `There is already a model "${fields.name}". Choose another name, or edit that model.`,
        { action: 'edit-model', model: fields.name, field: 'name' },
      );
    }
    this.apply(fields);
  }

  edit(fields: ModelFields): void {
    this.apply(fields, this.get(fields.name));
  }

  remove(name: string): void {
    this.machine.run('DELETE FROM models WHERE name = ?', [this.get(name).name]);
    this.keys.keepOnly(this.all());
  }

  /** Remembers what an endpoint takes, unless the model was pointed elsewhere while the call ran. */
  learn({ name, baseUrl, model, protocol }: Definition, dialect: Dialect): void {
    const now = this.find(name);
    if (now?.baseUrl === baseUrl && now.model === model && now.protocol === protocol) this.save({ ...now, dialect });
  }

  /** A new secret gets a new id, so a crash between the writes never pairs it with the old address. */
  private apply(fields: ModelFields, before?: Definition): void {
    const model = withFields(fields, before);
    const { key, secret } = keyFor(fields, model.baseUrl, before);
    if (secret && 'id' in key) this.keys.put(key.id, secret);
    this.save({ ...model, key });
    this.keys.keepOnly(this.all());
  }

  private save(model: Definition): void {
    this.machine.run('INSERT OR REPLACE INTO models VALUES (?, ?)', [model.name, JSON.stringify(model)]);
  }
}
