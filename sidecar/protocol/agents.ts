import * as z from 'zod';
import type { Fix } from './fixes';
import { AGENTS, type Agent, type Source } from './kinds';
import { method, NoParams } from './method-schema';
import type { Voice } from './voices';

/** Where one agent keeps its hooks and its MCP servers at user level. The paths are absolute, and need not exist. */
export const AgentFiles = z.object({
  agent: z.enum(AGENTS),
  hooks: z.string().min(1),
  mcp: z.string().min(1),
  /** The MCP servers of an editor that the agent also runs in. */
  editorMcp: z.string().min(1).optional(),
});
export type AgentFiles = z.infer<typeof AgentFiles>;

export interface SettingsFileChange {
  path: string;
  action: 'create' | 'edit' | 'delete';
  /** A line for the hooks, and one for the MCP server. */
  details: string[];
}

export interface AgentStatus {
  agent: Agent;
  /** Whether the agent seems to be on this machine. */
  found: boolean;
  /** Whether its settings hold anything that `agents/install` added. */
  connected: boolean;
  /** Whether it is connected without some of today's hooks, which `agents/install` would add. */
  lacksHooks: boolean;
  recall: 'automatic' | 'tool-only' | 'none';
  /** When one of its hooks last ran, whatever the outcome. */
  lastHookAt: string | null;
  summary: string;
  /** What the user should know or do, each in a sentence or two. */
  warnings: string[];
  /** The first thing to do about the summary or the warnings. */
  fix?: Fix;
}

export interface AgentSetup {
  /** Empty when the files were already as wanted. */
  changes: SettingsFileChange[];
  /** The status after the changes, or before them in a dry run. */
  check: AgentStatus;
}

/** Part of a message from a past conversation. */
export interface ConversationExcerpt {
  conversation: { id: string; title: string; source: Source };
  role: 'user' | 'assistant';
  voice: Voice;
  date: string;
  text: string;
}

const Setup = z.object({ files: AgentFiles, dryRun: z.boolean().optional() });

export const agentMethods = {
  /** Answers one of an agent's hooks. `input` is its standard input, and `output` is for its standard output. */
  'agents/hook': method(
    z.object({
      agent: z.enum(AGENTS),
      input: z.string(),
      /** The environment variables that the sidecar asks hooks for, in place of `sidecar/hello`. */
      variables: z.record(z.string(), z.string()).default({}),
      /** The folder of the MCP server that relays the hook. It is answered only for that folder's project. */
      servedFolder: z.string().optional(),
      /** When the hook gives up, in milliseconds since 1970. */
      expiresAt: z.number(),
    }),
  ).returns<{ output: string }>(),
  /** Adds the hooks and the MCP server. If any of the files cannot be edited safely, none is touched. */
  'agents/install': method(
    Setup.extend({
      /** Makes every hook a command, for an agent that is run without its MCP servers. */
      commandHooks: z.boolean().optional(),
    }),
  ).returns<AgentSetup>(),
  'agents/uninstall': method(Setup).returns<AgentSetup>(),
  'agents/check': method(z.object({ files: z.array(AgentFiles) })).returns<{ agents: AgentStatus[] }>(),
  /** The agents that are connected, served by the extension's own hooks or in trouble. It starts no program. */
  'agents/connected': method(NoParams).returns<{ agents: (AgentStatus & { files: AgentFiles })[] }>(),
  /** Disconnects every agent if the launcher runs this folder, which is about to be deleted. */
  'agents/abandon': method(z.object({ folder: z.string().min(1) })).returns<{ agents: Agent[] }>(),
  /**
   * Searches the project's conversations for an assistant, leaving out private ones. It obeys the same switches as the
   * other tools.
   */
  'tools/searchConversations': method(
    z.object({ cwd: z.string().min(1), query: z.string(), limit: z.number().int().min(1).max(20).default(8) }),
  ).returns<{ passages: ConversationExcerpt[] }>(),
};
