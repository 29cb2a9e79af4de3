import { statSync } from 'node:fs';
import { ADAPTERS } from '../../adapters';
import type { Obstacle, SettingsDialect, SettingsView } from '../../adapters/settings-dialect';
import type { AgentFiles, SettingsFileChange } from '../../protocol/agents';
import type { Agent } from '../../protocol/kinds';
import { readHookOutcome } from '../hooks/hook-records';
import { confusesCmd, hookCommand, launcherCall } from '../launcher-scripts';
import { commonObstacles } from './common-obstacles';
import { wantedHooks } from './hook-entries';
import { JsonSettings } from './json-settings';
import { isOurServer, SERVER_NAME } from './mcp-server-entry';
import { PluginFile } from './plugin-file';
import { SettingsFile } from './settings-file';
import { TomlSettings } from './toml-settings';

/**
 * For each file, the dotted paths of objects and lists that existed, empty, before install, and the header's fields
 * that did. Uninstall leaves them in place.
 */
export type EmptyContainers = Record<'hooks' | 'mcp', string[]> & { editorMcp?: string[] };

/**
 * One agent's settings files. Edits are held in memory and saved together. The constructor throws if a file is
 * malformed.
 */
export class AgentSettings {
  private readonly agent: Agent;
  private readonly files: SettingsFile[];
  private readonly hooks: JsonSettings | PluginFile;
  private readonly mcp: JsonSettings | TomlSettings;
  private readonly editor?: { mcp: JsonSettings } & NonNullable<SettingsDialect['editorServer']>;
  private readonly dialect: SettingsDialect;
  private readonly table: string;

  constructor(private readonly paths: AgentFiles) {
    this.agent = paths.agent;
    const { settings, hooks } = ADAPTERS[this.agent];
    this.dialect = settings;
    this.table = settings.server.table;
    const hooksFile = new SettingsFile(paths.hooks);
    const mcpFile = paths.mcp === paths.hooks ? undefined : new SettingsFile(paths.mcp);
    this.files = mcpFile ? [hooksFile, mcpFile] : [hooksFile];
    const isPlugin = 'source' in settings.hooks;
    this.hooks = isPlugin ? new PluginFile(hooksFile, Object.keys(hooks.events)) : new JsonSettings(hooksFile);
    if (!mcpFile && this.hooks instanceof JsonSettings) this.mcp = this.hooks;
    else this.mcp = new (settings.server.toml ? TomlSettings : JsonSettings)(mcpFile ?? hooksFile);
    if (paths.editorMcp && settings.editorServer) {
      const editorFile = new SettingsFile(paths.editorMcp);
      this.files.push(editorFile);
      this.editor = { ...settings.editorServer, mcp: new JsonSettings(editorFile) };
    }
  }

  hookedEvents(): string[] {
    return this.hooks.hooks().map(({ event }) => event);
  }

  /** Who added the MCP server named "waymark", if there is one. `theirs` means the user. */
  serverOwner(): 'ours' | 'theirs' | undefined {
    const entry = this.mcp.get(this.table, SERVER_NAME);
    return entry === undefined ? undefined : isOurServer(entry) ? 'ours' : 'theirs';
  }

  hasEditorServer(): boolean {
    return this.editor?.mcp.get(this.editor.table, SERVER_NAME) !== undefined;
  }

  isServerDisabled(): boolean {
    return this.mcp.get(this.table, SERVER_NAME, 'enabled') === false;
  }

  view(home: string): SettingsView {
    const { agent, hooks, mcp, paths } = this;
    const firedAt = Date.parse(readHookOutcome(home, agent, 'last')?.at ?? '');
    return {
      files: paths,
      inHooks: (...path) => (hooks instanceof JsonSettings ? hooks.get(...path) : undefined),
      inMcp: (...path) => mcp.get(...path),
      ours: hooks.hooks(),
      firedSinceChange: firedAt > (statSync(paths.hooks, { throwIfNoEntry: false })?.mtimeMs ?? Infinity),
    };
  }

  /** What keeps the agent from running our hooks, in the files as they are saved. */
  obstacles(home: string): Obstacle[] {
    const view = this.view(home);
    return [...commonObstacles(home, view), ...(this.dialect.obstacles?.(view) ?? [])];
  }

  emptyContainers(): EmptyContainers {
    const { hooks, mcp, table, editor } = this;
    return {
      hooks: hooks instanceof JsonSettings ? [...hooks.emptyContainers(table), ...this.headerNames()] : [],
      mcp: mcp.emptyContainers(table),
      editorMcp: editor?.mcp.emptyContainers(editor.table),
    };
  }

  /** With `commandHooks`, no hook goes through the MCP server. */
  add(home: string, commandHooks = false): void {
    const { agent, hooks, mcp, editor } = this;
    const { hooks: form, server } = this.dialect;
    if ('source' in form && hooks instanceof PluginFile) {
      const { command, args } = launcherCall(home, 'hook', process.platform);
      hooks.write(form.source({ command, args: [...args, agent] }));
    } else if ('grouped' in form && hooks instanceof JsonSettings) {
      const command = hookCommand(home, agent, process.platform);
      const fields = { ...form.fields, ...(confusesCmd(home, process.platform) && form.powerShellFields) };
      hooks.addHeader(form.header ?? {});
      hooks.addHooks(
        command,
        wantedHooks(agent, { ...form, fields }, command, !commandHooks && this.allowsHookCalls()),
      );
    }

    const call = launcherCall(home, 'mcp', process.platform);
    if (mcp instanceof TomlSettings) mcp.addServer(call);
    else mcp.addServer(this.table, call, server.entry?.(call) ?? call);
    editor?.mcp.addServer(editor.table, call, editor.entry(call));
  }

  remove(keepEmpty: EmptyContainers): void {
    const { hooks, mcp, editor } = this;
    const wasHooked = this.hookedEvents().length > 0;
    hooks.removeHooks(keepEmpty.hooks);
    if (wasHooked && hooks instanceof JsonSettings) hooks.removeHeader(this.headerNames(), keepEmpty.hooks);
    if (mcp instanceof TomlSettings) mcp.removeServer(keepEmpty.mcp);
    else mcp.removeServer(this.table, keepEmpty.mcp);
    editor?.mcp.removeServer(editor.table, keepEmpty.editorMcp ?? []);
  }

  changes(): SettingsFileChange[] {
    return this.files.flatMap((file) => file.change() ?? []);
  }

  save(): void {
    const changed = this.files.filter((file) => file.change());
    for (const file of changed) file.requireWritable();
    for (const file of changed) file.save();
  }

  /** The fields of the dialect's header that the file of hooks has. */
  private headerNames(): string[] {
    const { hooks, dialect } = this;
    const names = Object.keys(('grouped' in dialect.hooks && dialect.hooks.header) || {});
    return names.filter((name) => hooks instanceof JsonSettings && hooks.get(name) !== undefined);
  }

  /** False if the server named "waymark" is the user's own, is disabled, or is held to a list of tools. */
  private allowsHookCalls(): boolean {
    const tools = this.mcp.get(this.table, SERVER_NAME, 'enabled_tools');
    return this.serverOwner() !== 'theirs' && !this.isServerDisabled() && tools === undefined;
  }
}
