import type { AgentFiles, SettingsFileChange } from '../../protocol/agents';
import type { Agent } from '../../protocol/kinds';
import { isJsonObject } from '../../transcripts/json';
import { hookCommand, launcherCall } from '../launcher-scripts';
import { wantedHooks } from './hook-entries';
import { JsonSettings } from './json-settings';
import { isOurServer, SERVER_NAME } from './mcp-server-entry';
import { SettingsFile } from './settings-file';
import { TomlSettings } from './toml-settings';

/**
 * For each file, the dotted paths of objects and lists that existed, empty, before install. Uninstall leaves them in
 * place.
 */
export type EmptyContainers = Record<keyof Omit<AgentFiles, 'agent'>, string[]>;

const SERVERS: Record<Agent, { table: string; fields?: object }> = {
  'claude-code': { table: 'mcpServers', fields: { type: 'stdio' } },
  codex: { table: 'mcp_servers' },
  copilot: { table: 'servers', fields: { type: 'stdio', cwd: '${workspaceFolder}' } },
  gemini: { table: 'mcpServers' },
};

/**
 * One agent's settings files. Edits are held in memory and saved together. The constructor throws if a file is
 * malformed.
 */
export class AgentSettings {
  private readonly agent: Agent;
  private readonly files: SettingsFile[];
  private readonly hooks: JsonSettings;
  private readonly mcp: JsonSettings | TomlSettings;
  private readonly table: string;

  constructor(private readonly paths: AgentFiles) {
    this.agent = paths.agent;
    this.table = SERVERS[this.agent].table;
    const hooksFile = new SettingsFile(paths.hooks);
    const mcpFile = paths.mcp === paths.hooks ? undefined : new SettingsFile(paths.mcp);
    this.files = mcpFile ? [hooksFile, mcpFile] : [hooksFile];
    this.hooks = new JsonSettings(hooksFile);
    this.mcp = !mcpFile ? this.hooks : this.agent === 'codex' ? new TomlSettings(mcpFile) : new JsonSettings(mcpFile);
  }

  hookedEvents(): string[] {
    return this.hooks.hooks().map(({ event }) => event);
  }

  /** Who added the MCP server named "waymark", if there is one. `theirs` means the user. */
  serverOwner(): 'ours' | 'theirs' | undefined {
    const entry = this.mcp.get(this.table, SERVER_NAME);
    return entry === undefined ? undefined : isOurServer(entry) ? 'ours' : 'theirs';
  }

  /** The setting that keeps the agent from running any hook, if one does. */
  hooksDisabledBy(): string | undefined {
    const { hooks, mcp, paths } = this;
    if (hooks.get('disableAllHooks') === true) return `"disableAllHooks" in ${paths.hooks}`;
    if (hooks.get('hooksConfig', 'enabled') === false) return `"hooksConfig.enabled" in ${paths.hooks}`;
    return mcp.get('features', 'hooks') === false ? `"features.hooks" in ${paths.mcp}` : undefined;
  }

  /** Codex skips a hook until the person has approved it, and records that by the hook's file, event and position. */
  unapprovedEvents(): string[] {
    if (this.agent !== 'codex') return [];
    const states = this.mcp.get('hooks', 'state');
    const approved = Object.entries(isJsonObject(states) ? states : {}).flatMap(([key, state]) =>
      isJsonObject(state) && state.trusted_hash && state.enabled !== false ? key : [],
    );
    return this.hooks.hooks().flatMap(({ event, path: [, , group, , index] }) => {
      const place = `hooks.json:${event.replace(/\B[A-Z]/g, '_$&').toLowerCase()}:${group ?? ''}:${index ?? ''}`;
      return approved.some((key) => key.endsWith(place)) ? [] : event;
    });
  }

  emptyContainers(): EmptyContainers {
    return { hooks: this.hooks.emptyContainers(this.table), mcp: this.mcp.emptyContainers(this.table) };
  }

  /** With `commandHooks`, no hook goes through the MCP server. */
  add(home: string, commandHooks = false): void {
    const { agent, mcp } = this;
    const command = hookCommand(home, agent, process.platform);
    this.hooks.addHooks(command, wantedHooks(agent, command, !commandHooks && this.allowsHookCalls()));

    const server = { ...SERVERS[agent].fields, ...launcherCall(home, 'mcp', process.platform) };
    if (mcp instanceof TomlSettings) mcp.addServer(server);
    else mcp.addServer(this.table, server);
  }

  remove(keepEmpty: EmptyContainers): void {
    const { mcp } = this;
    this.hooks.removeHooks(keepEmpty.hooks);
    if (mcp instanceof TomlSettings) mcp.removeServer(keepEmpty.mcp);
    else mcp.removeServer(this.table, keepEmpty.mcp);
  }

  changes(): SettingsFileChange[] {
    return this.files.flatMap((file) => file.change() ?? []);
  }

  save(): void {
    const changed = this.files.filter((file) => file.change());
    for (const file of changed) file.requireWritable();
    for (const file of changed) file.save();
  }

  /** False if the server named "waymark" is the user's own, is disabled, or is held to a list of tools. */
  private allowsHookCalls(): boolean {
    const option = (name: string) => this.mcp.get(this.table, SERVER_NAME, name);
    return this.serverOwner() !== 'theirs' && option('enabled') !== false && option('enabled_tools') === undefined;
  }
}
