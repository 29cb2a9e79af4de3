import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import * as z from 'zod';
import { missedFile } from '../../connect/hook-files';
import { AGENTS } from '../../protocol/kinds';
import { parseJson } from '../../system/json';

const Missed = z.object({ agent: z.enum(AGENTS), input: z.string() });

/** Takes the events that hooks left behind when no sidecar answered them, oldest first. */
export function takeMissed(home: string): z.infer<typeof Missed>[] {
  const path = missedFile(home);
  if (!existsSync(path)) return [];
  // A hook that appends from now on starts a new file.
  const taken = `${path}.taken`;
  renameSync(path, taken);
  const lines = readFileSync(taken, 'utf8').split('\n');
  rmSync(taken);
  return lines.flatMap((line) => parseJson(line, Missed) ?? []);
}
