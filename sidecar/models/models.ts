import type { Settings } from '../projects/settings';
import { WaymarkError } from '../protocol/errors';
import type { ModelFields, ModelInfo, SeatName } from '../protocol/models';
import type { Store } from '../store/store';
import { borrowedCaller, editorCaller, endpointCaller, type EditorModel } from './callers';
import { PATIENCE, type Patience } from './calls/call';
import type { Endpoint } from './calls/exchange';
import { ChatModels } from './chat/chat-models';
import { Embeddings } from './embeddings';
import { Keys } from './keys';
import { Cap } from './money/cap';
import { Spend } from './money/spend';
import { termsOf } from './money/terms';
import { Registry } from './registry';
import { seatsHeldBy, seatsOf, setSeat } from './seats';

export interface ModelsOptions {
  machine: Store;
  settings: Settings;
  home: string;
  now: () => number;
  patience?: Partial<Patience>;
}

const withoutVersion = (baseUrl: string) => baseUrl.replace(/\/v1$/, '');

export type Models = ReturnType<typeof createModels>;

/** Everything about models and what they cost. No key comes back out of it. */
export function createModels({ machine, settings, home, now, patience }: ModelsOptions) {
  const keys = new Keys(home, now);
  const registry = new Registry(machine, keys);
  const cap = new Cap(machine, settings, now);
  const spend = new Spend(machine, cap, now);
  const parts = { registry, keys, spend, now, patience: { ...PATIENCE, ...patience } };

  async function get(name: string): Promise<ModelInfo> {
    const definition = registry.get(name);
    const { preset, protocol, baseUrl, model, key: held } = definition;
    const { contextTokens, contextFrom, prices } = await termsOf(definition, now);
    const key = held.source === 'env' ? { ...held, handedOver: keys.has(held.variable) } : { source: held.source };
    const seats = seatsHeldBy(settings, name);
    return { name, preset, protocol, baseUrl, model, key, contextTokens, contextFrom, prices, seats };
  }

  function keyVariables(): string[] {
    return [...new Set(registry.all().flatMap(({ key }) => (key.source === 'env' ? [key.variable] : [])))];
  }

  return {
    get,
    /** The person's own name for a model at an address, if they have added it. */
    nameOf: ({ baseUrl, model }: Endpoint) =>
      registry.all().find((own) => own.model === model && withoutVersion(own.baseUrl) === withoutVersion(baseUrl))
        ?.name,
    list: () => Promise.all(registry.all().map(({ name }) => get(name))),
    async add(fields: ModelFields) {
      registry.add(fields);
      return get(fields.name);
    },
    async edit(fields: ModelFields) {
      registry.edit(fields);
      return get(fields.name);
    },
    /** Its seats go on naming it. Emptying them would let walks fall to the next seat, on another bill. */
    remove(name: string) {
      registry.remove(name);
      return { name, brokenSeats: seatsHeldBy(settings, name) };
    },

    /** The environment variables that clients should hand over. */
    keyVariables,
    offerKeys(values: Record<string, string | undefined>): void {
      for (const variable of keyVariables())
        if (Object.hasOwn(values, variable)) keys.offer(variable, values[variable]);
    },

    seats: () => seatsOf(settings),
    setSeat: (which: SeatName, name: string) => setSeat(settings, registry, which, name),

    async caller(name: string) {
      const [which] = registry.find(name) ? [] : seatsHeldBy(settings, name);
      if (!which) return endpointCaller(parts, name);
      throw new WaymarkError(
        'not-found',
        `The ${which} seat names the model "${name}", which is gone. Add it again, or choose another.`,
        { action: 'choose-distiller', seat: which },
      );
    },
    borrowedCaller: (endpoint: Endpoint) => borrowedCaller(parts, endpoint),
    editorCaller: (model: EditorModel) => editorCaller(parts, model),

    chat: new ChatModels(parts),
    embeddings: new Embeddings(parts),

    billOfRun: (run: string) => spend.billOfRun(run),
    capState: () => cap.state(),
    usage: (days?: number) => spend.usage(days),
  };
}
