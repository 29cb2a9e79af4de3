import { rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute } from 'node:path';
import { PROFILES } from '../../adapters/profiles';
import { BUILD } from '../../protocol/build';
import { historyFolders } from '../../connect/history-folders';
import { buildTag, hookConfigFile, writeHookConfig } from '../../connect/hook-files';
import type { Agent } from '../../protocol/kinds';
import type { Core } from '../../core/core';

const FOLDER_VARIABLES = Object.values(PROFILES).flatMap(({ folderVariables }) => folderVariables);

/** Gets from hooks the environment variables that other clients send in `sidecar/hello`, which a hook skips. */
export class HookEnvironment {
  private readonly recorded = new Set<string>();

  constructor(private readonly services: Core) {}

  /** Tells hooks this sidecar's build and which variables to send. Removes the file if memory is off everywhere. */
  writeConfig(): void {
    const { home, projects, models } = this.services;
    const variables = [...FOLDER_VARIABLES, ...models.keyVariables()];
    if (projects.list().some(({ on }) => on)) writeHookConfig(home, { build: buildTag(BUILD), variables });
    else rmSync(hookConfigFile(home), { force: true });
  }

  record(agent: Agent, variables: Record<string, string>): void {
    const { models, switches, histories } = this.services;
    if (Object.keys(variables).some((name) => !FOLDER_VARIABLES.includes(name))) models.offerKeys(variables);

    const names = PROFILES[agent].folderVariables;
    const values = names.map((name) => variables[name] ?? '');
    const known = [agent, ...values].join('\n');
    const isRelative = values.some((value) => value !== '' && !isAbsolute(value));
    if (names.length === 0 || this.recorded.has(known) || isRelative || !switches.consent()) return;
    const folders = historyFolders(variables, process.platform, homedir());
    histories.addFolders(folders.filter((one) => one.agent === agent));
    this.recorded.add(known);
  }
}
