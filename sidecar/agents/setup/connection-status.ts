import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { AgentFiles, AgentStanding } from '../../protocol/agents';
import { failureOf } from '../../protocol/errors';
import { SOURCE_NAMES, type Agent } from '../../protocol/kinds';
import { DIALECTS } from '../dialects';
import { readFiring, type RecordedFiring } from '../hooks/firings';
import { AgentSettings } from './agent-settings';

/** A failure that later hooks got over is still worth a mention for this long. */
const FAILURE_SHOWN_MS = 24 * 3_600_000;

export const APPROVE_IN_CODEX =
  'Codex skips the hooks until you approve them. Start Codex, type /hooks, and trust the Waymark ones.';

const RECALL: Record<AgentStanding['recall'], string> = {
  automatic: 'recall is automatic',
  'tool-only': 'recall is by tool only',
  none: 'no recall',
};

const NOTHING_DONE: Record<string, string> = {
  off: ', where memory was off',
  ignored: ', for an event that Waymark does not use',
  failed: ', and failed',
};

const when = (at: string) => `${at.slice(0, 19).replace('T', ' ')} UTC`;

/** How an agent is connected, from its settings and from what its hooks have recorded. */
export function standingOf(home: string, files: AgentFiles, launcherFault?: string): AgentStanding {
  const { agent } = files;
  const last = readFiring(home, agent, 'last');
  const { connected, hooked, tools, warnings } = settingsOf(files);
  // The extension brings Copilot's hooks with it, and only their firing shows that VS Code runs them.
  const shipped = agent === 'copilot' && !connected && last !== undefined;
  const broken = connected && launcherFault !== undefined;
  const recall = broken ? 'none' : hooked || shipped ? 'automatic' : tools ? 'tool-only' : 'none';

  const state =
    connected || tools || shipped
      ? RECALL[recall] + (shipped ? ", through the extension's own hooks" : '')
      : agent === 'copilot'
        ? `recall is by tool only with the Waymark extension, until its hooks fire. Without it, run "waymark install ${agent}"`
        : `not connected ("waymark install ${agent}")`;
  const fired = last
    ? ` Its hook last fired at ${when(last.at)}${NOTHING_DONE[last.outcome] ?? ''}.`
    : connected
      ? ' Its hook has not fired yet.'
      : '';
  return {
    agent,
    found: existsSync(dirname(agent === 'copilot' ? files.mcp : files.hooks)),
    connected,
    recall,
    lastHookAt: last?.at ?? null,
    summary: `${SOURCE_NAMES[agent]}: ${state}.${fired}`,
    warnings: [...(broken ? [launcherFault] : []), ...warnings, ...hookFailures(home, agent, last)],
  };
}

/** The latest failure of an agent's hook, while it is recent or nothing has worked since. */
export function hookFailures(home: string, agent: Agent | 'unknown', last?: RecordedFiring): string[] {
  const failure = readFiring(home, agent, 'failure');
  if (!failure || (last?.outcome !== 'failed' && Date.now() - Date.parse(failure.at) > FAILURE_SHOWN_MS)) return [];
  const whose = agent === 'unknown' ? 'A' : `A ${SOURCE_NAMES[agent]}`;
  return [`${whose} hook failed at ${when(failure.at)}, and the agent went on without it. ${failure.message}`];
}

function settingsOf(files: AgentFiles) {
  const { agent } = files;
  let settings: AgentSettings;
  try {
    settings = new AgentSettings(files);
  } catch (error) {
    return { connected: false, hooked: false, tools: false, warnings: [failureOf(error).message] };
  }
  const { events } = DIALECTS[agent];
  const [present, server] = [settings.hookedEvents(), settings.server()];
  const connected = present.length > 0 || server === 'ours';
  const missing = Object.keys(events).filter((event) => !present.includes(event));
  const lacks = [...missing.map((event) => `the ${event} hook`), ...(server ? [] : ['the MCP server'])];
  const [disabledBy, unapproved] = [settings.hooksDisabledBy(), settings.awaitsApproval()];
  const warnings = [
    lacks.length > 0 && `${SOURCE_NAMES[agent]} lacks ${lacks.join(', ')}. Run "waymark install ${agent}".`,
    disabledBy && `${SOURCE_NAMES[agent]} runs no hooks, because of ${disabledBy}.`,
    unapproved && APPROVE_IN_CODEX,
    server === 'theirs' && `${files.mcp} has your own MCP server named "waymark", which was left as it is.`,
  ];
  return {
    connected,
    hooked: present.some((event) => events[event] === 'prompt') && !disabledBy && !unapproved,
    tools: server !== undefined,
    warnings: connected ? warnings.filter((warning) => typeof warning === 'string') : [],
  };
}
