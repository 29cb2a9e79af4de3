import { rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import * as z from 'zod';
import { AgentFiles, type AgentSetup, type AgentStanding } from '../../protocol/agents';
import { firingFile } from '../../connect/hook-files';
import type { Agent } from '../../protocol/kinds';
import { writeDurably } from '../../system/files';
import { readJson } from '../../system/json';
import type { Launcher } from '../launcher';
import { AgentSettings } from './agent-settings';
import { APPROVE_IN_CODEX, standingOf } from './connection-status';

const Installed = z.object({
  files: AgentFiles,
  hollow: z.object({ hooks: z.array(z.string()), mcp: z.array(z.string()) }),
});
type Installed = z.infer<typeof Installed>;

/** Connects agents and disconnects them, and remembers which files it has added to. */
export class Connections {
  private readonly file: string;

  constructor(
    private readonly home: string,
    private readonly launcher: Launcher,
  ) {
    this.file = join(home, 'agents.json');
  }

  /** One agent may have several folders of settings, each connected by itself. */
  installed(): Installed[] {
    return readJson(this.file, z.array(Installed)) ?? [];
  }

  async install(files: AgentFiles, dryRun = false): Promise<AgentSetup> {
    const settings = new AgentSettings(files);
    const known = settings.hookedEvents().length > 0 || settings.server() === 'ours' ? this.recordOf(files) : undefined;
    const record = { files, hollow: known?.hollow ?? settings.hollow() };
    settings.add(this.home);
    if (!dryRun) {
      this.launcher.mend();
      settings.save();
      this.record(files, record);
    }
    const { changes, check } = await this.outcome(files, settings);
    // An approval is of one exact command, and we can see only that some command in that position had one.
    const changedHooks = changes.some(({ path }) => path === files.hooks);
    if (files.agent === 'codex' && changedHooks && !check.warnings.includes(APPROVE_IN_CODEX))
      check.warnings.push(APPROVE_IN_CODEX);
    return { changes, check };
  }

  uninstall(files: AgentFiles, dryRun = false): Promise<AgentSetup> {
    const settings = new AgentSettings(files);
    settings.remove(this.recordOf(files)?.hollow ?? { hooks: [], mcp: [] });
    if (!dryRun) {
      settings.save();
      this.record(files);
      // What the hooks did says nothing about an agent that no longer has them.
      for (const which of ['last', 'failure'] as const)
        rmSync(firingFile(this.home, files.agent, which), { force: true });
    }
    return this.outcome(files, settings);
  }

  /** Gives the agents that were disconnected. One whose settings cannot be edited does not hold up the others. */
  async abandon(folder: string): Promise<Agent[]> {
    if (relative(this.launcher.aim()?.folder ?? folder, folder) !== '') return [];
    const results = await Promise.allSettled(this.installed().map(async ({ files }) => this.uninstall(files)));
    return results.flatMap((result) => (result.status === 'fulfilled' ? result.value.check.agent : []));
  }

  async check(all: readonly AgentFiles[]): Promise<AgentStanding[]> {
    const standings = all.map((files) => standingOf(this.home, files));
    const fault = standings.some(({ connected }) => connected) ? await this.launcher.fault() : undefined;
    return fault ? all.map((files) => standingOf(this.home, files, fault)) : standings;
  }

  private async outcome(files: AgentFiles, settings: AgentSettings): Promise<AgentSetup> {
    const [check = standingOf(this.home, files)] = await this.check([files]);
    return { changes: settings.changes(), check };
  }

  private recordOf({ hooks }: AgentFiles): Installed | undefined {
    return this.installed().find(({ files }) => files.hooks === hooks);
  }

  private record({ hooks }: AgentFiles, ...installed: Installed[]): void {
    const others = this.installed().filter(({ files }) => files.hooks !== hooks);
    writeDurably(this.file, JSON.stringify([...others, ...installed]));
  }
}
