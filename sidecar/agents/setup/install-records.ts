/** `agents.json` records which settings files install has changed. */
import { join } from 'node:path';
import * as z from 'zod';
import { AgentFiles } from '../../protocol/agents';
import { writeDurably } from '../../system/files';
import { readJson } from '../../system/json';

const InstallRecord = z.object({
  files: AgentFiles,
  /** See `EmptyContainers`. */
  hollow: z.object({ hooks: z.array(z.string()), mcp: z.array(z.string()) }),
  /** The events that were hooked. Version 0.1.0 did not record them. */
  events: z.array(z.string()).optional(),
});
export type InstallRecord = z.infer<typeof InstallRecord>;

const fileIn = (home: string) => join(home, 'agents.json');

/** An agent can appear more than once, since it may have several settings folders. */
export function readInstallRecords(home: string): InstallRecord[] {
  return readJson(fileIn(home), z.array(InstallRecord)) ?? [];
}

export function writeInstallRecords(home: string, records: readonly InstallRecord[]): void {
  writeDurably(fileIn(home), JSON.stringify(records));
}
