/** `agents.json` records which settings files install has changed. */
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { AgentFiles } from '../../protocol/agents';
import { writeDurably } from '../../system/files';
import { readJson } from '../../system/json';

const InstallRecord = z.object({
  files: AgentFiles,
  /** See `EmptyContainers`. */
  hollow: z.object({ hooks: z.array(z.string()), mcp: z.array(z.string()), editorMcp: z.array(z.string()).optional() }),
  /** The events that were hooked. Version 0.1.0 did not record them. */
  events: z.array(z.string()).optional(),
});
export type InstallRecord = z.infer<typeof InstallRecord>;

const fileIn = (home: string) => join(home, 'agents.json');

/** An agent can appear more than once, since it may have several settings folders. */
export function readInstallRecords(home: string): InstallRecord[] {
  return (readJson(fileIn(home), z.array(InstallRecord)) ?? []).map(migrated);
}

/** Version 0.1.0 gave Copilot its MCP server in the editor's file alone. */
function migrated(record: InstallRecord): InstallRecord {
  const { files, hollow } = record;
  if (files.agent !== 'copilot' || basename(files.mcp) !== 'mcp.json') return record;
  return {
    ...record,
    files: { ...files, mcp: join(dirname(dirname(files.hooks)), 'mcp-config.json'), editorMcp: files.mcp },
    hollow: { ...hollow, mcp: [], editorMcp: hollow.mcp },
  };
}

export function writeInstallRecords(home: string, records: readonly InstallRecord[]): void {
  writeDurably(fileIn(home), JSON.stringify(records));
}
