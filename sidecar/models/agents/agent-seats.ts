import type { AgentEnvironment, AgentOffer, AgentSeatInfo } from '../../protocol/agent-seats';
import { failureOf } from '../../protocol/errors';
import { parseAgentSeat, type AgentSeat, type SeatAgent } from '../../protocol/seat-agents';
import type { Store } from '../../store/store';
import { Meter } from '../billing/meter';
import { listPricedSpecs } from '../billing/model-specs';
import { toAnswer, type ModelCaller, type ModelServices } from '../callers';
import type { AttemptState, ModelPrompt } from '../calls/call-types';
import { withDeadline } from '../calls/timeouts';
import { AgentCalls } from './agent-calls';
import { AgentPrograms, type AgentRecord } from './agent-programs';

/** Copilot unpacks itself the first time that it starts. */
const START_MS = 60_000;

/** Distillers that are a coding agent's own program, run headless under the user's login to their plan. */
export class AgentSeats {
  private readonly programs: AgentPrograms;
  private readonly calls: AgentCalls;

  constructor(
    machine: Store,
    private readonly services: Pick<ModelServices, 'spend' | 'timing' | 'now'>,
  ) {
    this.programs = new AgentPrograms(machine);
    this.calls = new AgentCalls(services.now);
  }

  /** The environment of the last window or command that connected. */
  environment(): AgentEnvironment {
    return this.programs.latestEnvironment;
  }

  useEnvironment(environment: AgentEnvironment): void {
    this.programs.latestEnvironment = environment;
  }

  installed(): SeatAgent[] {
    return this.programs.installed();
  }

  offers(signal: AbortSignal, environment = this.programs.latestEnvironment): Promise<AgentOffer[]> {
    return Promise.all(
      this.programs.installed(environment).map(async (agent) => {
        const name = `agent:${agent}`;
        try {
          const record = await this.inspect(name, { agent }, environment, signal);
          return { name, agent, ready: await this.toInfo(name, agent, record) };
        } catch (error) {
          return { name, agent, problem: failureOf(error) };
        }
      }),
    );
  }

  /**
   * Checks that an agent can take a seat, and ties the seat to the login of this environment, so that a client with
   * another `CLAUDE_CONFIG_DIR` never moves the bill. It does nothing for a name that is not an agent's.
   */
  async choose(name: string, signal: AbortSignal, environment = this.programs.latestEnvironment): Promise<void> {
    const seat = parseAgentSeat(name);
    if (!seat) return;
    this.programs.save(name, await this.inspect(name, seat, environment, signal));
    this.calls.release(seat.agent);
  }

  /** Starts a seated agent, with no model call, to learn whether it would work now. */
  async check(name: string, signal: AbortSignal): Promise<AgentSeatInfo | undefined> {
    const seat = parseAgentSeat(name);
    return seat && this.toInfo(name, seat.agent, await this.inspect(name, seat, this.environmentOf(name), signal));
  }

  /** Lets live walks try an agent again at once. */
  release(agent: SeatAgent): void {
    this.calls.release(agent);
  }

  /** What is known of a seat from the last time that its agent ran. */
  async info(name: string): Promise<AgentSeatInfo | undefined> {
    const [seat, record] = [parseAgentSeat(name), this.programs.record(name)];
    return seat && record && this.toInfo(name, seat.agent, record);
  }

  /** Calls an agent that has no seat yet, under the login that `choose` would tie it to. Nothing is saved. */
  async onTrial(name: string, seat: AgentSeat, signal: AbortSignal, environment = this.programs.latestEnvironment) {
    const record = await this.inspect(name, seat, environment, signal);
    return { info: await this.toInfo(name, seat.agent, record), caller: await this.caller(name, seat, record) };
  }

  async caller(name: string, seat: AgentSeat, trial?: AgentRecord): Promise<ModelCaller> {
    const { spend, timing, now } = this.services;
    const specs = await listPricedSpecs((trial ?? this.programs.record(name))?.model ?? seat.model ?? '', now);
    return {
      name,
      specs,
      call: (payer, work) =>
        this.calls.run(seat.agent, payer, () => {
          const meter = new Meter(spend, name, specs.pricing, payer);
          return withDeadline(name, timing.callMs, payer.signal, (signal) =>
            work((prompt) =>
              meter.attempt(prompt, signal, (state) => this.ask(name, seat, prompt, state, trial)).then(toAnswer),
            ),
          );
        }),
    };
  }

  private ask(
    name: string,
    seat: AgentSeat,
    { system, messages }: ModelPrompt,
    state: AttemptState,
    trial?: AgentRecord,
  ): Promise<void> {
    const launch = {
      ...seat,
      system,
      environment: trial?.environment ?? this.environmentOf(name),
      signal: state.signal,
    };
    return this.programs.use(launch, async (session, program) => {
      const { version, model, account } = session;
      const chosen = !trial && this.programs.record(name);
      if (chosen) this.programs.save(name, { ...chosen, program, version, model, account: account ?? chosen.account });
      const pastLimit = await session.ask(messages.map(({ content }) => content).join('\n\n'), state);
      if (pastLimit) this.calls.holdAll(seat.agent, pastLimit);
    });
  }

  private environmentOf(name: string): AgentEnvironment {
    return this.programs.record(name)?.environment ?? this.programs.latestEnvironment;
  }

  private inspect(name: string, seat: AgentSeat, environment: AgentEnvironment, outer: AbortSignal) {
    return withDeadline(name, START_MS, outer, (signal) =>
      this.programs.use({ ...seat, system: 'None.', environment, signal }, async (session, program) => {
        const account = session.account ?? (await session.lookUpAccount?.()) ?? '';
        return { environment, program, version: session.version, account, model: session.model };
      }),
    );
  }

  private async toInfo(name: string, agent: SeatAgent, record: AgentRecord): Promise<AgentSeatInfo> {
    const { program, version, account, model } = record;
    const { prices } = await listPricedSpecs(model, this.services.now);
    return { name, agent, program, version, account, model, listPrices: prices };
  }
}
