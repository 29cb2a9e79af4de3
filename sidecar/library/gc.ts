import type { RecallLog } from '../recall/log';
import { archive } from '../notes/archiving';
import { duplicatesAmong } from '../notes/duplicates';
import { listNotes } from '../notes/notes';
import type { Archived } from '../protocol/evidence';
import { describeStale } from '../wording/note-warnings';
import type { Note } from '../protocol/notes';
import { plural } from '../wording/format';
import { appliesToAnyTask } from '../recall/standing';
import { compareText } from '../text/compare';
import type { Memory } from '../memory/memory';
import type { Worktree } from '../memory/worktree';

const DAY_MS = 86_400_000;
/** Most notes outlive a change to their files, so that alone only shortens the wait. */
const CHANGED_UNUSED_DAYS = 30;

type Verdict = Omit<Archived, 'name'>;

const isProtected = (note: Note) => note.pinned || note.author !== 'walker';

/** Archives the notes that no longer earn their place, or in a dry run only names them. */
export async function collectGarbage(
  memory: Memory,
  recallLog: RecallLog,
  worktree: Worktree | undefined,
  { dryRun, unusedDays }: { dryRun: boolean; unusedDays: number },
): Promise<Archived[]> {
  const listed = listNotes(memory.store);
  const notes =
    worktree && memory.scope === 'project' ? await Promise.all(listed.map((note) => worktree.label(note))) : listed;
  const idleDays = idleness(memory, recallLog);
  const branches = worktree?.branches;
  const [onTrunk, here] = branches ? [await branches.isOnTrunk(), (await branches.now()).branch] : [true];

  function verdictOn(note: Note): Verdict | undefined {
    // A side branch may lack a file only because it began before that file did.
    const stale = onTrunk || note.branch === here ? note.stale : undefined;
    const allGone = stale?.filter(({ state }) => state === 'gone').length === Object.keys(note.hashes ?? {}).length;
    const idle = idleDays(note);
    if (stale && (allGone || note.kind === 'result' || idle >= Math.min(unusedDays, CHANGED_UNUSED_DAYS)))
      return { cause: 'stale', because: describeStale(stale) };
    if (idle < unusedDays || appliesToAnyTask(note)) return undefined;
    return { cause: 'unused', because: `its subject has not come up for ${plural(Math.floor(idle), 'day')}` };
  }

  const verdicts = new Map<Note, Verdict | undefined>(
    notes.map((note) => [note, isProtected(note) || note.unmerged ? undefined : verdictOn(note)]),
  );
  const rest = notes
    .filter((note) => !verdicts.get(note) && !note.unmerged)
    .sort((a, b) => Number(isProtected(b)) - Number(isProtected(a)) || compareText(b.date, a.date));
  for (const [note, kept] of await duplicatesAmong(rest)) {
    if (!isProtected(note)) verdicts.set(note, { cause: 'duplicate', because: `${kept.name} says the same` });
  }
  // The stored reason names no other note, which could be forgotten later.
  const chosen = [...verdicts].flatMap(([note, verdict]) =>
    verdict
      ? { note, verdict, reason: verdict.cause === 'duplicate' ? 'another note says the same' : verdict.because }
      : [],
  );
  return (dryRun ? chosen : archive(memory.store, chosen)).map(({ note, verdict }) => ({
    name: note.name,
    ...verdict,
  }));
}

/** Days since a note was said, filed or matched by a prompt. Old history that was filed today has not had its chance. */
function idleness({ store }: Memory, recallLog: RecallLog): (note: Note) => number {
  const matched = recallLog.lastMatched();
  const rows = store.all<{ id: string; at: string }>(
    'SELECT versions.id, at FROM versions JOIN walks ON walks.id = walk',
  );
  const filed = new Map(rows.map((row) => [row.id, row.at]));
  return (note) => {
    const dates = [note.date, filed.get(note.version), matched[note.id]].flatMap((date) =>
      date ? Date.parse(date) : [],
    );
    return Math.max(0, Date.now() - Math.max(...dates)) / DAY_MS;
  };
}
