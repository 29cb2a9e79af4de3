import { delimiter } from 'node:path';
import * as z from 'zod';
import { agentEnvironment } from '../../connect/agent-environment';
import { AgentEnvironment } from '../../protocol/agent-seats';
import { WaymarkError } from '../../protocol/errors';
import {
  SEAT_AGENT_COMMANDS,
  SEAT_AGENT_NAMES,
  SEAT_AGENTS,
  type AgentSeat,
  type SeatAgent,
} from '../../protocol/seat-agents';
import type { Store } from '../../store/store';
import { parseJson } from '../../system/json';
import { startClaudeCode } from './claude-code';
import { startCodex } from './codex';
import { startCopilot } from './copilot';
import type { AgentDriver, AgentSession } from './driver';
import { findPrograms } from './find-programs';
import { AgentWorkspace } from './workspace';

const DRIVERS: Record<SeatAgent, AgentDriver> = {
  'claude-code': startClaudeCode,
  codex: startCodex,
  copilot: startCopilot,
};

/** What an agent said of itself when it was last started, and the environment in which its seat was chosen. */
const AgentRecord = z.object({
  environment: AgentEnvironment,
  program: z.string(),
  version: z.string(),
  account: z.string(),
  model: z.string(),
});
export type AgentRecord = z.infer<typeof AgentRecord>;

export interface AgentLaunch extends AgentSeat {
  system: string;
  environment: AgentEnvironment;
  signal: AbortSignal;
}

/** Finds and starts the agents' programs, and remembers which login each seat was chosen with. */
export class AgentPrograms {
  /** The environment of the last window or command that connected. */
  latestEnvironment = agentEnvironment();

  constructor(private readonly machine: Store) {}

  /** The agents that have a program here. Nothing is run. */
  installed(environment = this.latestEnvironment): SeatAgent[] {
    return SEAT_AGENTS.filter((agent) => findPrograms(agent, [environment]).length > 0);
  }

  record(name: string): AgentRecord | undefined {
    const [row] = this.machine.all<{ record: string }>('SELECT record FROM agent_seats WHERE name = ?', [name]);
    return row && parseJson(row.record, AgentRecord);
  }

  save(name: string, record: AgentRecord): void {
    if (JSON.stringify(record) === JSON.stringify(this.record(name))) return;
    this.machine.run('INSERT OR REPLACE INTO agent_seats VALUES (?, ?)', [name, JSON.stringify(record)]);
  }

  /** The copies of an agent's program. They are looked for each time, since an update moves an extension's. */
  require(agent: SeatAgent, environment: AgentEnvironment): string[] {
    const programs = findPrograms(agent, [environment, this.latestEnvironment]);
    if (programs.length > 0) return programs;
    const where = agent === 'copilot' ? 'on PATH' : 'on PATH, or in its VS Code extension';
    throw new WaymarkError(
      'agent-unusable',
      `${SEAT_AGENT_NAMES[agent]} was not found: there is no "${SEAT_AGENT_COMMANDS[agent]}" ${where}.`,
      { action: 'choose-distiller', agents: this.installed() },
    );
  }

  /** Runs `work` with the first copy of the program that can be confined. Its processes end when `work` does. */
  async use<Result>(
    { agent, model, system, environment, signal }: AgentLaunch,
    work: (session: AgentSession, program: string) => Promise<Result>,
  ): Promise<Result> {
    const refusals: unknown[] = [];
    // The Node that the program needs may have moved since the seat was chosen.
    const PATH = [environment, this.latestEnvironment].flatMap(({ variables }) => variables.PATH ?? []).join(delimiter);
    for (const program of this.require(agent, environment)) {
      const done = await AgentWorkspace.use(program, { ...environment.variables, PATH }, signal, async (workspace) => {
        const session = await DRIVERS[agent](workspace, { model, system }).catch((error: unknown) => {
          if (signal.aborted || !(error instanceof WaymarkError) || error.code !== 'agent-unusable') throw error;
          refusals.push(error);
          return undefined;
        });
        return session && { result: await work(session, program) };
      });
      if (done) return done.result;
    }
    throw refusals[0];
  }
}
