import type { Settings } from '../projects/settings';
import { WaymarkError } from '../protocol/errors';
import { needsPerson } from '../protocol/model-faults';
import type { ModelFields, ModelInfo, SeatName } from '../protocol/models';
import { parseAgentSeat } from '../protocol/seat-agents';
import type { Store } from '../store/store';
import { AgentSeats } from './agents/agent-seats';
import { DailyCap } from './billing/daily-cap';
import { resolveSpecs } from './billing/model-specs';
import { SpendLog, type BillingAccount } from './billing/spend-log';
import { borrowedCaller, editorCaller, endpointCaller, type EditorModel, type ModelCaller } from './callers';
import type { Endpoint } from './calls/call-types';
import { DEFAULT_TIMING, type CallTiming } from './calls/timeouts';
import { ChatModels } from './chat/chat-models';
import { Embeddings } from './embeddings';
import { ModelFaults } from './faults';
import { KeyStore } from './key-store';
import { ModelRegistry } from './registry';
import { parseSeat, seatsHeldBy, seatsOf, setSeat } from './seat-settings';

export interface ModelsOptions {
  machine: Store;
  settings: Settings;
  home: string;
  now: () => number;
  timing?: Partial<CallTiming>;
}

const withoutVersion = (baseUrl: string) => baseUrl.replace(/\/v1$/, '');

export type Models = ReturnType<typeof createModels>;

/** The entry point to the user's models: definitions, seats, calls and spending. It never returns a key. */
export function createModels({ machine, settings, home, now, timing }: ModelsOptions) {
  const keys = new KeyStore(home, now);
  const registry = new ModelRegistry(machine, keys);
  const cap = new DailyCap(machine, settings, now);
  const spend = new SpendLog(machine, cap, now);
  const services = { registry, keys, spend, now, timing: { ...DEFAULT_TIMING, ...timing } };
  const agents = new AgentSeats(machine, services);
  const faults = new ModelFaults(machine, registry, keys);

  const watched = (caller: ModelCaller): ModelCaller => ({
    ...caller,
    call: (payer, work) => faults.watch(caller.name, () => caller.call(payer, work)),
  });

  /** The error for a seat that still names a model that was removed. */
  function seatedButGone(name: string): WaymarkError | undefined {
    const [seat] =
      parseSeat(name).kind !== 'model' || parseAgentSeat(name) || registry.find(name)
        ? []
        : seatsHeldBy(settings, name);
    const message = `The ${seat ?? ''} seat names the model "${name}", which is gone. Add it again, or choose another.`;
    return seat && new WaymarkError('not-found', message, { action: 'choose-distiller', seat });
  }

  async function get(name: string): Promise<ModelInfo> {
    const definition = registry.get(name);
    const { preset, protocol, baseUrl, model, key: keySource } = definition;
    const { contextTokens, contextFrom, prices } = await resolveSpecs(definition, now);
    const key =
      keySource.source === 'env'
        ? { ...keySource, handedOver: keys.offered(keySource.variable) !== undefined }
        : { source: keySource.source };
    const seats = seatsHeldBy(settings, name);
    return { name, preset, protocol, baseUrl, model, key, contextTokens, contextFrom, prices, seats };
  }

  function keyVariables(): string[] {
    return [...new Set(registry.all().flatMap(({ key }) => (key.source === 'env' ? [key.variable] : [])))];
  }

  return {
    get,
    /** The name under which the user added this endpoint's model, if they have. */
    nameOf: ({ baseUrl, model }: Endpoint) =>
      registry.all().find((added) => added.model === model && withoutVersion(added.baseUrl) === withoutVersion(baseUrl))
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
    /**
     * Seats keep the removed name. Clearing them would make walks fall back to the next seat and bill another model.
     */
    remove(name: string) {
      registry.remove(name);
      faults.clear(name);
      return { name, brokenSeats: seatsHeldBy(settings, name) };
    },

    /** The environment variables whose values clients should pass to `offerKeys`. */
    keyVariables,
    offerKeys(values: Record<string, string | undefined>): void {
      for (const { name, key } of registry.all()) {
        if (key.source !== 'env' || !Object.hasOwn(values, key.variable)) continue;
        keys.offer(key.variable, values[key.variable]);
        // Deleting the fault that another key had tells every window of the change.
        if (keys.offered(key.variable) && !faults.of(name)) faults.clear(name);
      }
    },

    seats: () => seatsOf(settings),
    setSeat(seat: SeatName, name: string) {
      const seats = setSeat(settings, registry, seat, name);
      // An agent is checked before it is seated.
      if (parseAgentSeat(name)) faults.clear(name);
      return seats;
    },

    faults,
    seatedButGone,
    /** The context window that the person gave a model, if any. */
    givenContext: (name: string) => registry.find(name)?.contextTokens,

    agents,
    /** Starts a seated agent, with no model call. If it would work now, a login that it lacked is no longer a fault. */
    async checkAgent(name: string, signal: AbortSignal) {
      const info = await agents.check(name, signal);
      const fault = faults.of(name);
      if (info && fault && needsPerson(fault.code)) {
        agents.release(info.agent);
        faults.clear(name);
      }
      return info;
    },
    async seatedAgents() {
      const seated = [...new Set(Object.values(seatsOf(settings)))];
      return (await Promise.all(seated.map((name) => agents.info(name)))).filter((info) => info !== undefined);
    },

    async caller(name: string) {
      const agent = registry.find(name) ? undefined : parseAgentSeat(name);
      if (agent) return watched(await agents.caller(name, agent));
      const gone = seatedButGone(name);
      if (gone) throw gone;
      return watched(await endpointCaller(services, name));
    },
    borrowedCaller: (endpoint: Endpoint) => borrowedCaller(services, endpoint),
    editorCaller: (model: EditorModel) => watched(editorCaller(services, model)),

    chat: new ChatModels(services, faults),
    embeddings: new Embeddings(services),

    unpricedCallsOfRun: (run: string) => spend.unpricedCallsOfRun(run),
    billOfRun: (run: string) => spend.billOfRun(run),
    transferSpend: (from: string, to: BillingAccount) => spend.transfer(from, to),
    relabelSpend: (label: string, project: string) => spend.relabel(label, project),
    capState: () => cap.state(),
    usage: (days?: number) => spend.usage(days),
  };
}
