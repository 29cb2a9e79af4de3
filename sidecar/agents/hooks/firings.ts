import * as z from 'zod';
import { firingFile } from '../../connect/hook-files';
import { readJson } from '../../system/json';

const Recorded = z.object({ at: z.iso.datetime(), outcome: z.string(), message: z.string().default('') });
export type RecordedFiring = z.infer<typeof Recorded>;

/** What `recordFiring` last wrote. */
export function readFiring(...file: Parameters<typeof firingFile>): RecordedFiring | undefined {
  return readJson(firingFile(...file), Recorded);
}
