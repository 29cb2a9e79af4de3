/** Reads the records that hooks leave on disk. `connect/hook-files.ts` writes them. */
import { existsSync, readFileSync, rmSync } from 'node:fs';
import * as z from 'zod';
import { hookOutcomeFile, missedHooksFile } from '../../connect/hook-files';
import type { Fix } from '../../protocol/fixes';
import { AGENTS } from '../../protocol/kinds';
import { parseJson, readJson } from '../../system/json';
import { renameFile } from '../../system/files';

const HookRecord = z.object({
  at: z.iso.datetime(),
  outcome: z.string(),
  message: z.string().default(''),
  fix: z.custom<Fix>((value) => z.object({ action: z.string() }).safeParse(value).success).optional(),
});
export type HookRecord = z.infer<typeof HookRecord>;

const MissedHook = z.object({ agent: z.enum(AGENTS), input: z.string() });

export function readHookOutcome(...file: Parameters<typeof hookOutcomeFile>): HookRecord | undefined {
  return readJson(hookOutcomeFile(...file), HookRecord);
}

/** Removes and returns the events that no sidecar answered, oldest first. */
export function takeMissedHooks(home: string): z.infer<typeof MissedHook>[] {
  const path = missedHooksFile(home);
  if (!existsSync(path)) return [];
  // Renamed first, so that a hook that appends meanwhile starts a new file.
  const taken = `${path}.taken`;
  renameFile(path, taken);
  const lines = readFileSync(taken, 'utf8').split('\n');
  rmSync(taken);
  return lines.flatMap((line) => parseJson(line, MissedHook) ?? []);
}
