import type { Restoration } from '../protocol/checkpoints';
import { plural } from './format';

const SHOWN = 20;
const DONE = { create: 'created since', change: 'changed since', delete: 'deleted since' } as const;

/** One kind of thing that a restore does not put back, with a name and a reason for each. */
export interface RestoreWarning {
  heading: string;
  rows: [name: string, reason: string][];
}

/** All that a person should know before a restore, beyond the files that it changes. */
export function restoreWarnings({ kept, unrestored, blocked, missed }: Restoration): RestoreWarning[] {
  const warnings: RestoreWarning[] = [
    {
      heading: 'Kept, since it may be the only copy',
      rows: kept.map(({ path, from }) => [
        path,
        from ? `holds what was in ${from}` : 'moved here, and not in the checkpoint',
      ]),
    },
    {
      heading: 'Not restored, since it is ignored or too large',
      rows: unrestored.map(({ path, action }) => [path, DONE[action]]),
    },
    {
      heading: 'Left alone',
      rows: blocked.map((path) => [path, 'something that no checkpoint holds is in its place']),
    },
    {
      heading: 'Prompts with no checkpoint',
      rows: missed.map(({ at, opening, undone }) => [
        opening === undefined ? new Date(at).toLocaleString() : `"${opening}"`,
        undone ? 'later, so its changes are undone too' : 'earlier, so its changes stay',
      ]),
    },
  ];
  return warnings
    .filter(({ rows }) => rows.length > 0)
    .map(({ heading, rows }) => ({
      heading,
      rows: rows.length > SHOWN ? [...rows.slice(0, SHOWN), ['…', plural(rows.length - SHOWN, 'other')]] : rows,
    }));
}

/** Whether a plan changes or keeps only files that an approved one named. */
export function isWithinApproved(plan: Restoration, approved: Restoration): boolean {
  const pathsOf = ({ changes, kept }: Restoration) => [...changes, ...kept].map(({ path }) => path);
  const seen = new Set(pathsOf(approved));
  return plan.folder === approved.folder && pathsOf(plan).every((path) => seen.has(path));
}
