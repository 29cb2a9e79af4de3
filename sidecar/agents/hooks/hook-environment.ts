import { rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute } from 'node:path';
import { BUILD } from '../../protocol/build';
import { historyFolders } from '../../connect/history-folders';
import { buildTag, hookConfigFile, writeHookConfig } from '../../connect/hook-files';
import type { Agent } from '../../protocol/kinds';
import type { Core } from '../../core/core';

/** The variable that relocates each agent's history. The editor reports Copilot's. */
const FOLDER_VARIABLES: Partial<Record<Agent, string>> = {
  'claude-code': 'CLAUDE_CONFIG_DIR',
  codex: 'CODEX_HOME',
  gemini: 'GEMINI_CLI_HOME',
};

/** Gets from hooks the environment variables that other clients send in `sidecar/hello`, which a hook skips. */
export class HookEnvironment {
  private readonly recorded = new Set<string>();

  constructor(private readonly services: Core) {}

  /** Tells hooks this sidecar's build and which variables to send. Removes the file if memory is off everywhere. */
  writeConfig(): void {
    const { home, projects, models } = this.services;
    const variables = [...Object.values(FOLDER_VARIABLES), ...models.keyVariables()];
    if (projects.list().some(({ on }) => on)) writeHookConfig(home, { build: buildTag(BUILD), variables });
    else rmSync(hookConfigFile(home), { force: true });
  }

  record(agent: Agent, variables: Record<string, string>): void {
    const { models, switches, histories } = this.services;
    const folderVariables: string[] = Object.values(FOLDER_VARIABLES);
    if (Object.keys(variables).some((name) => !folderVariables.includes(name))) models.offerKeys(variables);

    const name = FOLDER_VARIABLES[agent];
    const folder = (name && variables[name]) ?? '';
    const known = `${agent} ${folder}`;
    if (!name || this.recorded.has(known) || (folder && !isAbsolute(folder)) || !switches.consent()) return;
    const folders = historyFolders({ [name]: folder }, process.platform, homedir());
    histories.addFolders(folders.filter((one) => one.agent === agent));
    this.recorded.add(known);
  }
}
