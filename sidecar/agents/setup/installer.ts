import { rmSync } from 'node:fs';
import { relative } from 'node:path';
import { ADAPTERS } from '../../adapters';
import type { AgentFiles, AgentSetup, AgentStatus } from '../../protocol/agents';
import { hookOutcomeFile } from '../../connect/hook-files';
import type { AgentEnvironment } from '../../protocol/agent-seats';
import type { Agent } from '../../protocol/kinds';
import type { Launcher } from '../launcher';
import { AgentSettings } from './agent-settings';
import { inspectAgent, type AgentReport } from './connection-status';
import { readInstallRecords, writeInstallRecords, type InstallRecord } from './install-records';
import { hasOldProgram } from './old-programs';

/** Adds Waymark to agents' settings and removes it, and records in `agents.json` which files it has changed. */
export class AgentInstaller {
  constructor(
    private readonly home: string,
    private readonly launcher: Launcher,
  ) {}

  installed(): InstallRecord[] {
    return readInstallRecords(this.home);
  }

  async install(
    files: AgentFiles,
    environment: AgentEnvironment,
    { dryRun = false, commandHooks = false },
  ): Promise<AgentSetup> {
    // Asked before the settings are read, since the agent may write to them.
    const needsCommands = commandHooks || (await hasOldProgram(files.agent, environment));
    const settings = new AgentSettings(files);
    const known =
      settings.hookedEvents().length > 0 || settings.serverOwner() === 'ours' ? this.findRecord(files) : undefined;
    const record = { files, hollow: known?.hollow ?? settings.emptyContainers() };
    settings.add(this.home, needsCommands);
    if (!dryRun) {
      this.launcher.update();
      settings.save();
      this.replaceRecord(files, { ...record, events: settings.hookedEvents() });
    }
    const { changes, check } = await this.describeSetup(files, settings);
    const { afterChange } = ADAPTERS[files.agent].settings;
    const changedHooks = changes.some(({ path }) => path === files.hooks);
    if (afterChange && changedHooks && !check.warnings.includes(afterChange)) check.warnings.push(afterChange);
    return { changes, check };
  }

  uninstall(files: AgentFiles, dryRun = false): Promise<AgentSetup> {
    const settings = new AgentSettings(files);
    settings.remove(this.findRecord(files)?.hollow ?? { hooks: [], mcp: [] });
    if (!dryRun) {
      settings.save();
      this.replaceRecord(files);
      // These records would mislead the doctor once the hooks are gone.
      for (const which of ['last', 'failure'] as const)
        rmSync(hookOutcomeFile(this.home, files.agent, which), { force: true });
    }
    return this.describeSetup(files, settings);
  }

  /**
   * Disconnects every agent if the launcher runs from `folder`, and returns them. An agent whose settings cannot be
   * edited is skipped.
   */
  async abandon(folder: string): Promise<Agent[]> {
    if (relative(this.launcher.target()?.folder ?? folder, folder) !== '') return [];
    const results = await Promise.allSettled(this.installed().map(async ({ files }) => this.uninstall(files)));
    return results.flatMap((result) => (result.status === 'fulfilled' ? result.value.check.agent : []));
  }

  async check(all: readonly AgentFiles[]): Promise<AgentStatus[]> {
    return (await this.inspect(all)).map(({ status }) => status);
  }

  /** If any of the agents is connected, this also tries the launcher. */
  async inspect(all: readonly AgentFiles[]): Promise<AgentReport[]> {
    const reports = all.map((files) => inspectAgent(this.home, files));
    const fault = reports.some(({ status }) => status.connected) ? await this.launcher.check() : undefined;
    return fault ? all.map((files) => inspectAgent(this.home, files, fault)) : reports;
  }

  private async describeSetup(files: AgentFiles, settings: AgentSettings): Promise<AgentSetup> {
    const [check = inspectAgent(this.home, files).status] = await this.check([files]);
    return { changes: settings.changes(), check };
  }

  private findRecord({ hooks }: AgentFiles): InstallRecord | undefined {
    return this.installed().find(({ files }) => files.hooks === hooks);
  }

  private replaceRecord({ hooks }: AgentFiles, ...installed: InstallRecord[]): void {
    const others = this.installed().filter(({ files }) => files.hooks !== hooks);
    writeInstallRecords(this.home, [...others, ...installed]);
  }
}
