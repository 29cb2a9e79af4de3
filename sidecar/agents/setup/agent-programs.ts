/** Asks the copies of an agent on this machine what they would make of its settings. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { ADAPTERS } from '../../adapters';
import type { Obstacle, ProgramRunner, SettingsView } from '../../adapters/settings-dialect';
import { findPrograms } from '../../models/agents/find-programs';
import { AgentWorkspace } from '../../models/agents/workspace';
import type { AgentEnvironment } from '../../protocol/agent-seats';
import type { Agent } from '../../protocol/kinds';
import { SEAT_AGENTS } from '../../protocol/seat-agents';
import { BoundedMap } from '../../system/bounded-map';

const TIMEOUT_MS = 10_000;
const VERDICTS_KEPT = 10;

/** By the program, the settings file, and when each was last changed. Asking takes a second or two. */
const verdicts = new BoundedMap<Obstacle[]>(VERDICTS_KEPT);

function programsOf(agent: Agent, environment: AgentEnvironment): string[] {
  const runnable = SEAT_AGENTS.find((one) => one === agent);
  return runnable && ADAPTERS[agent].settings.testedVersion ? findPrograms(runnable, [environment]) : [];
}

function runnerOf(program: string, { variables }: AgentEnvironment): ProgramRunner {
  return (args, { files = {}, variablesFor } = {}) =>
    AgentWorkspace.use(program, { ...variables }, AbortSignal.timeout(TIMEOUT_MS), async (workspace) => {
      Object.assign(workspace.variables, variablesFor?.(workspace.folder('settings')));
      for (const [name, content] of Object.entries(files)) workspace.file(join('settings', name), content);
      return (await workspace.run(args)).stdout;
    });
}

/** One that does not give its version counts as old. */
async function isOld(agent: Agent, run: ProgramRunner): Promise<boolean> {
  const [version = '0'] = /\d+\.\d+\.\d+/.exec(await run(['--version']).catch(() => '')) ?? [];
  return version.localeCompare(ADAPTERS[agent].settings.testedVersion ?? '', 'en', { numeric: true }) < 0;
}

/**
 * Whether some copy of an agent on this machine may not know `mcp_tool` hooks. Such a copy would ignore every hook in
 * the file, the user's own included.
 */
export async function hasOldProgram(agent: Agent, environment: AgentEnvironment): Promise<boolean> {
  const programs = programsOf(agent, environment);
  return (await Promise.all(programs.map((program) => isOld(agent, runnerOf(program, environment))))).includes(true);
}

/** What the agent itself finds wrong. Empty if it is not here, is too old to be asked, or does not answer in time. */
export async function programObstacles(settings: SettingsView, environment: AgentEnvironment): Promise<Obstacle[]> {
  const { agent, hooks } = settings.files;
  const { askProgram } = ADAPTERS[agent].settings;
  const [program] = programsOf(agent, environment);
  if (!askProgram || !program) return [];
  try {
    const key = JSON.stringify([program, hooks].map((path) => [path, statSync(path).ctimeMs]));
    const run = runnerOf(program, environment);
    const verdict = verdicts.get(key) ?? ((await isOld(agent, run)) ? [] : await askProgram(settings, run));
    verdicts.set(key, verdict);
    return verdict;
  } catch {
    return [];
  }
}
