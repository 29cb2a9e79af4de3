import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { ADAPTERS } from '../../adapters';
import { PROFILES } from '../../adapters/profiles';
import type { Obstacle } from '../../adapters/settings-dialect';
import type { AgentFiles, AgentStatus } from '../../protocol/agents';
import { failureOf } from '../../protocol/errors';
import type { Fix } from '../../protocol/fixes';
import { SOURCE_NAMES, type Agent } from '../../protocol/kinds';
import type { Finding } from '../../protocol/sidecar';
import { readHookOutcome, type HookRecord } from '../hooks/hook-records';
import { AgentSettings } from './agent-settings';

/** How long a failure is still reported once later hooks have succeeded. */
const FAILURE_SHOWN_MS = 24 * 3_600_000;

const RECALL_LABELS: Record<AgentStatus['recall'], string> = {
  automatic: 'recall is automatic',
  'tool-only': 'recall is by tool only',
  none: 'no recall',
};

const UNTESTED = 'recall should be automatic, but Waymark is untested with the real program';

const OUTCOME_SUFFIXES: Record<string, string> = {
  off: ', where memory was off',
  ignored: ', for an event that Waymark does not use',
  failed: ', and failed',
};

const formatTime = (at: string) => `${at.slice(0, 19).replace('T', ' ')} UTC`;
const warning = (detail: string, fix?: Fix): Finding => ({ state: 'warning', detail, fix });

export interface AgentReport {
  status: AgentStatus;
  /** The status's summary and warnings for the doctor, each with its own fix. */
  findings: Finding[];
}

/** What was found out beyond an agent's own settings. */
export interface Observations {
  launcherFault?: string;
  obstacles?: Obstacle[];
  /** A sentence on the blocks that are known to have reached the model. */
  proof?: string;
}

/** Works out how an agent is connected, from its settings and from what its hooks have recorded. */
export function inspectAgent(home: string, files: AgentFiles, observed: Observations = {}): AgentReport {
  const { launcherFault, proof } = observed;
  const { agent } = files;
  const connect: Fix = { action: 'connect-agent', agent };
  const last = readHookOutcome(home, agent, 'last');
  const { connected, lacksHooks, promptHookRuns, hasTools, problems } = inspectSettings(
    home,
    files,
    observed.obstacles,
  );
  // The extension ships Copilot's hooks, so a hook that has fired is the only sign that VS Code runs them.
  const { servedByExtension = false } = PROFILES[agent];
  const viaExtension = servedByExtension && !connected && last !== undefined;
  const launcherBroken = connected && launcherFault !== undefined;
  const recall = launcherBroken
    ? 'none'
    : promptHookRuns || viaExtension
      ? 'automatic'
      : hasTools
        ? 'tool-only'
        : 'none';

  const isSetUp = connected || hasTools || viaExtension;
  const state = isSetUp
    ? (recall === 'automatic' && ADAPTERS[agent].untested ? UNTESTED : RECALL_LABELS[recall]) +
      (viaExtension ? " in VS Code, through the extension's own hooks. Copilot CLI has to be connected" : '')
    : servedByExtension
      ? 'recall is by tool only with the Waymark extension, until its hooks fire. Copilot CLI, or a VS Code without it, has to be connected'
      : 'not connected';
  const lastHook = last
    ? ` Its hook last fired at ${formatTime(last.at)}${OUTCOME_SUFFIXES[last.outcome] ?? ''}.`
    : connected
      ? ' Its hook has not fired yet.'
      : '';
  const summary = `${SOURCE_NAMES[agent]}: ${state}.${lastHook}${proof && recall === 'automatic' ? ` ${proof}` : ''}`;
  const warnings = [
    ...(launcherBroken ? [warning(launcherFault, connect)] : []),
    ...problems,
    ...recentHookFailure(home, agent, last),
  ];
  const findings: Finding[] = [{ state: 'ok', detail: summary, fix: isSetUp ? undefined : connect }, ...warnings];
  const status: AgentStatus = {
    agent,
    found: files.editorMcp !== undefined || existsSync(dirname(files[ADAPTERS[agent].settings.foundBy ?? 'hooks'])),
    connected,
    lacksHooks,
    recall,
    lastHookAt: last?.at ?? null,
    summary,
    warnings: warnings.map(({ detail }) => detail),
    fix: findings.find(({ fix }) => fix)?.fix,
  };
  return { status, findings };
}

/** The latest failure of an agent's hook, if it is recent or no hook has succeeded since. */
export function recentHookFailure(home: string, agent: Agent | 'unknown', last?: HookRecord): Finding[] {
  const failure = readHookOutcome(home, agent, 'failure');
  if (!failure || (last?.outcome !== 'failed' && Math.abs(Date.now() - Date.parse(failure.at)) > FAILURE_SHOWN_MS))
    return [];
  const hook = agent === 'unknown' ? 'A hook' : `A ${SOURCE_NAMES[agent]} hook`;
  const detail = `${hook} failed at ${formatTime(failure.at)}, and the agent went on without it. ${failure.message}`;
  return [warning(detail, failure.fix)];
}

export function inspectSettings(home: string, files: AgentFiles, observed: readonly Obstacle[] = []) {
  const { agent } = files;
  const connect: Fix = { action: 'connect-agent', agent };
  let settings: AgentSettings;
  try {
    settings = new AgentSettings(files);
  } catch (error) {
    const { message, fix } = failureOf(error);
    return {
      connected: false,
      lacksHooks: false,
      promptHookRuns: false,
      hasTools: false,
      problems: [warning(message, fix)],
    };
  }
  const { events } = ADAPTERS[agent].hooks;
  const [installedEvents, server] = [settings.hookedEvents(), settings.serverOwner()];
  const connected = installedEvents.length > 0 || server === 'ours';
  const missingEvents = Object.keys(events).filter((event) => !installedEvents.includes(event));
  const missing = [...missingEvents.map((event) => `the ${event} hook`), ...(server ? [] : ['the MCP server'])];
  const obstacles = [...settings.obstacles(home), ...observed];
  const serverRuns = server !== undefined && !settings.isServerDisabled() && !obstacles.some((one) => one.stopsTools);
  const runs = (event: string) => obstacles.every((obstacle) => obstacle.events?.includes(event) === false);
  const problems = [
    missing.length > 0 && warning(`${SOURCE_NAMES[agent]} lacks ${missing.join(', ')}.`, connect),
    ...obstacles.map(({ message, fix }) => warning(message, fix)),
    server === 'theirs' && warning(`${files.mcp} has your own MCP server named "waymark", which was left as it is.`),
  ];
  return {
    connected,
    promptHookRuns: Object.keys(events)
      .filter((event) => events[event] === 'prompt' || events[event] === 'sending')
      .every((event) => installedEvents.includes(event) && runs(event)),
    lacksHooks: connected && missingEvents.length > 0,
    hasTools: serverRuns || settings.hasEditorServer(),
    problems: connected ? problems.filter((problem) => problem !== false) : [],
  };
}
