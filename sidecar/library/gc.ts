import type { RecallLog } from '../recall/log/recall-log';
import { archiveNotes } from '../notes/archive-notes';
import { duplicatesAmong } from '../notes/duplicates';
import { listInSlices } from '../notes/note-storage';
import type { ArchivedNote } from '../protocol/evidence';
import { describeStale } from '../wording/note-warnings';
import type { Note } from '../protocol/notes';
import { plural } from '../wording/format';
import { appliesToAnyTask } from '../recall/standing-notes';
import { compareText } from '../text/compare';
import type { Memory } from '../memory/memory';
import type { Worktree } from '../memory/worktree';
import { eachInSlices } from '../system/time-slices';

const DAY_MS = 86_400_000;
/** A note usually survives a change to its files, so a stale note is archived only after this long unused. */
const STALE_UNUSED_DAYS = 30;

const FILED_AT = 'SELECT at FROM versions JOIN walks ON walks.id = walk WHERE versions.id = ?';

type ArchiveCause = Omit<ArchivedNote, 'name'>;

const isProtected = (note: Note) => note.pinned || note.author !== 'walker';

/** Archives the walker's stale, unused and duplicate notes. A dry run only lists them. Episodes are history, and stay. */
export async function collectGarbage(
  memory: Memory,
  recallLog: RecallLog,
  worktree: Worktree | undefined,
  { dryRun, unusedDays }: { dryRun: boolean; unusedDays: number },
): Promise<ArchivedNote[]> {
  const listed = await listInSlices(memory.store, ({ kind, state }) => state === 'active' && kind !== 'episode');
  const notes = worktree && memory.scope === 'project' ? await worktree.labelAll(listed) : listed;
  const idleDays = idleDaysCounter(memory, recallLog);
  const branches = worktree?.branches;
  const [onTrunk, currentBranch] = branches ? [await branches.isOnTrunk(), (await branches.now()).branch] : [true];

  function causeToArchive(note: Note): ArchiveCause | undefined {
    // A side branch may lack a file only because it was cut before the file was added.
    const stale = onTrunk || note.branch === currentBranch ? note.stale : undefined;
    const allGone = stale?.filter(({ state }) => state === 'gone').length === Object.keys(note.hashes ?? {}).length;
    const idle = idleDays(note);
    if (stale && (allGone || note.kind === 'result' || idle >= Math.min(unusedDays, STALE_UNUSED_DAYS)))
      return { cause: 'stale', because: describeStale(stale) };
    if (idle < unusedDays || appliesToAnyTask(note)) return undefined;
    return { cause: 'unused', because: `its subject has not come up for ${plural(Math.floor(idle), 'day')}` };
  }

  const causes = new Map<Note, ArchiveCause | undefined>();
  await eachInSlices(notes, (note) =>
    causes.set(note, isProtected(note) || note.unmerged ? undefined : causeToArchive(note)),
  );
  const remaining = notes
    .filter((note) => !causes.get(note) && !note.unmerged)
    .sort((a, b) => Number(isProtected(b)) - Number(isProtected(a)) || compareText(b.date, a.date));
  for (const [note, kept] of await duplicatesAmong(remaining)) {
    if (!isProtected(note)) causes.set(note, { cause: 'duplicate', because: `${kept.name} says the same` });
  }
  // The stored reason must not name the other note, since that one may be forgotten later.
  const chosen = [...causes].flatMap(([note, why]) =>
    why ? { note, why, reason: why.cause === 'duplicate' ? 'another note says the same' : why.because } : [],
  );
  return (dryRun ? chosen : archiveNotes(memory.store, chosen)).map(({ note, why }) => ({
    name: note.name,
    ...why,
  }));
}

/**
 * Returns a function that counts the days since a note was said, filed or matched by a prompt. Filing counts, so that
 * notes just ingested from old history are not archived at once.
 */
function idleDaysCounter({ store }: Memory, recallLog: RecallLog): (note: Note) => number {
  const matched = recallLog.lastMatched();
  return (note) => {
    const [filed] = store.all<{ at: string }>(FILED_AT, [note.version]);
    const dates = [note.date, filed?.at, matched[note.id]].flatMap((date) => (date ? Date.parse(date) : []));
    return Math.max(0, Date.now() - Math.max(...dates)) / DAY_MS;
  };
}
