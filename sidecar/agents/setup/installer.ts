import { rmSync } from 'node:fs';
import { relative } from 'node:path';
import type { AgentFiles, AgentSetup, AgentStatus } from '../../protocol/agents';
import { hookOutcomeFile } from '../../connect/hook-files';
import type { AgentEnvironment } from '../../protocol/agent-seats';
import type { Agent } from '../../protocol/kinds';
import type { Launcher } from '../launcher';
import { handoversFile } from '../hooks/handovers';
import { hasOldProgram, programObstacles } from './agent-programs';
import { AgentSettings } from './agent-settings';
import { inspectAgent, type AgentReport, type Observations } from './connection-status';
import { readInstallRecords, writeInstallRecords, type InstallRecord } from './install-records';

/** Adds Waymark to agents' settings and removes it, and records in `agents.json` which files it has changed. */
export class AgentInstaller {
  constructor(
    private readonly home: string,
    private readonly launcher: Launcher,
    private readonly environment: AgentEnvironment,
  ) {}

  installed(): InstallRecord[] {
    return readInstallRecords(this.home);
  }

  async install(files: AgentFiles, { dryRun = false, commandHooks = false }): Promise<AgentSetup> {
    // Asked before the settings are read, since the agent may write to them.
    const needsCommands = commandHooks || (await hasOldProgram(files.agent, this.environment));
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
    return this.describeSetup(files, settings);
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
      rmSync(handoversFile(this.home, files.agent), { force: true });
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

  /** For the agents that are connected, this also tries the launcher, asks their programs and calls `observe`. */
  async inspect(
    all: readonly AgentFiles[],
    observe?: (files: AgentFiles) => Promise<Observations>,
  ): Promise<AgentReport[]> {
    let launcherCheck: Promise<string | undefined> | undefined;
    return Promise.all(
      all.map(async (files) => {
        const report = inspectAgent(this.home, files);
        if (!report.status.connected) return report;
        const isAutomatic = report.status.recall === 'automatic';
        const [launcherFault, rejected, observed] = await Promise.all([
          (launcherCheck ??= this.launcher.check()),
          isAutomatic ? programObstacles(new AgentSettings(files).view(this.home), this.environment) : [],
          isAutomatic ? observe?.(files) : undefined,
        ]);
        // What is observed of a file that does not load would only repeat that.
        return inspectAgent(this.home, files, {
          ...(rejected.length > 0 ? { obstacles: rejected } : observed),
          launcherFault,
        });
      }),
    );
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
