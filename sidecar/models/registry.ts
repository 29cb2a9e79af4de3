import { WaymarkError } from '../protocol/errors';
import type { ModelFields } from '../protocol/models';
import type { Store } from '../store/store';
import type { EndpointDialect } from './calls/dialect';
import { checkNewName, ModelDefinition, applyFields } from './definition';
import { chooseKeySource } from './key-source';
import type { KeyStore } from './key-store';

/** The user's model definitions, by name, in the machine store. */
export class ModelRegistry {
  constructor(
    private readonly machine: Store,
    private readonly keys: KeyStore,
  ) {}

  all(): ModelDefinition[] {
    const rows = this.machine.all<{ definition: string }>('SELECT definition FROM models ORDER BY name');
    return rows.map(({ definition }) => ModelDefinition.parse(JSON.parse(definition)));
  }

  find(name: string): ModelDefinition | undefined {
    return this.all().find((model) => model.name === name);
  }

  get(name: string): ModelDefinition {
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
    this.keys.pruneUnused(this.all());
  }

  /** Saves the dialect that an endpoint accepted, unless the model was edited to point elsewhere during the call. */
  saveDialect({ name, baseUrl, model, protocol }: ModelDefinition, dialect: EndpointDialect): void {
    const current = this.find(name);
    if (current?.baseUrl === baseUrl && current.model === model && current.protocol === protocol)
      this.save({ ...current, dialect });
  }

  /** A new secret gets a new id, so a crash between the writes never pairs it with the old address. */
  private apply(fields: ModelFields, before?: ModelDefinition): void {
    const model = applyFields(fields, before);
    const { key, secret } = chooseKeySource(fields, model.baseUrl, before);
    if (secret && 'id' in key) this.keys.put(key.id, secret);
    this.save({ ...model, key });
    this.keys.pruneUnused(this.all());
  }

  private save(model: ModelDefinition): void {
    this.machine.run('INSERT OR REPLACE INTO models VALUES (?, ?)', [model.name, JSON.stringify(model)]);
  }
}
