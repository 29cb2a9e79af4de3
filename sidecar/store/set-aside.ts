import { basename, join } from 'node:path';
import * as z from 'zod';
import { makePrivateFolder, namesIn, writeDurably } from '../system/files';
import { sha256 } from '../system/ids';
import { readJson } from '../system/json';
import { layoutOf, type StoreLayout } from './layout';

const REPORT_SUFFIX = '.json';

const Report = z.object({
  at: z.string(),
  what: z.string(),
  /** Whether something that had been acknowledged may be missing from the store. */
  lossy: z.boolean(),
});

export type Damage = z.infer<typeof Report> & { path: string };

/** Saves damaged data that the store cannot use, with a report that is shown until the user deletes it. */
export function setAside(layout: StoreLayout, from: string, bytes: Buffer, what: string, lossy: boolean): void {
  makePrivateFolder(layout.setAside);
  const path = join(layout.setAside, `${basename(from)}-${sha256(bytes).slice(0, 12)}`);
  writeDurably(path, bytes);
  writeDurably(path + REPORT_SUFFIX, JSON.stringify({ at: new Date().toISOString(), what, lossy }));
}

export function damageReports(file: string): Damage[] {
  const folder = layoutOf(file).setAside;
  return namesIn(folder).flatMap((name) => {
    const path = join(folder, name);
    const report = readJson(path + REPORT_SUFFIX, Report);
    return report ? [{ ...report, path }] : [];
  });
}
