import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { Memory } from '../memory/memory';
import { Worktree } from '../memory/worktree';
import { MAX_FILES_PER_NOTE, pathWithin, UNKNOWN_HASH } from '../notes/file-hashes';
import { findNote } from '../notes/note-storage';
import { mainFolder, worktreesOf } from '../projects/git-checkout';
import { canonical } from '../projects/places';
import type { RepositoryState } from '../protocol/notes';
import { scrub } from '../text/scrub';
import type { NoteChanges, NoteDraft } from './distiller';
import { citedTurns, messagesOf, type TurnBatch, type TurnSegment } from './turns';

/** Work is often committed some hours after it is talked about. A commit later than this is another change. */
const OWN_COMMIT_WITHIN_MS = 24 * 3_600_000;

/** The branch, commit and file hashes that a note was written against. Its files are repository-relative. */
export type NoteProvenance = RepositoryState & { files?: string[] };

interface RecordedConversation {
  cwd: string | null;
  branch: string | null;
  firstAt: string;
}

interface WorktreeMatch {
  worktree: Worktree;
  /**
   * `recorded`: the transcript names it. `implied`: the caller named it, or there is only one. `guess`: it is one of
   * several.
   */
  certainty: 'recorded' | 'implied' | 'guess';
}

export interface ProvenanceScope {
  memory: Memory;
  /** The conversation's key. */
  conversation: string;
  /** The caller's working folder, used when the transcript records none. */
  folder?: string;
}

/** Returns a function that finds the provenance of some files at a date in a conversation. */
export function provenanceFinder({ memory, conversation, folder }: ProvenanceScope) {
  const [recorded] = memory.store.all<RecordedConversation>(
    'SELECT cwd, branch, first_at AS firstAt FROM conversations WHERE key = ?',
    [conversation],
  );
  let found: { match?: WorktreeMatch } | undefined;
  /** `kept` are repository-relative already. */
  return async (
    at: string | undefined,
    named: string[],
    kept: string[] = [],
    isResult = false,
  ): Promise<NoteProvenance> => {
    if (!recorded) return {};
    const { match } = (found ??= { match: findWorktree(recorded, memory.folders?.() ?? [], folder) });
    const date = at ?? recorded.firstAt;
    const position = await positionAt(date, recorded, match);
    const files = [...new Set([...kept, ...named.map((file) => repositoryPath(scrub(file), match))])].slice(
      0,
      MAX_FILES_PER_NOTE,
    );
    return { ...position, files, hashes: match && (await hashesAt(date, position, files, match, isResult)) };
  };
}

/**
 * Finds each draft's provenance as of the time of its turns. The key `undefined` holds the provenance for retired
 * and reinforced notes.
 */
export async function findProvenance(
  scope: ProvenanceScope,
  batch: TurnBatch,
  { notes, retire, reinforce = [] }: NoteChanges,
): Promise<Map<NoteDraft | undefined, NoteProvenance>> {
  const provenance = new Map<NoteDraft | undefined, NoteProvenance>();
  const find = provenanceFinder(scope);
  const dateOf = (turns: TurnSegment[]) => messagesOf(turns).at(-1)?.at;
  const otherNames = [...retire, ...reinforce, ...notes.flatMap(({ replaces = [] }) => replaces)];
  if (otherNames.length > 0) provenance.set(undefined, await find(dateOf(batch.turns), []));
  for (const draft of notes) {
    const earlier = findNote(scope.memory.store, draft.name);
    const { files: named = [] } = draft;
    const kept = named.length === 0 || draft.append ? earlier?.files : [];
    provenance.set(
      draft,
      await find(dateOf(citedTurns(batch, draft)), named, kept, (draft.kind ?? earlier?.kind) === 'result'),
    );
  }
  return provenance;
}

/**
 * Finds the worktree that a conversation took place in. The transcript's folder is used only if it belongs to this
 * project, since a transcript can be given to any project.
 */
function findWorktree(
  { cwd }: RecordedConversation,
  projectFolders: string[],
  callerFolder?: string,
): WorktreeMatch | undefined {
  if (cwd !== null && isAbsolute(cwd) && existsSync(cwd)) {
    const folder = canonical(cwd);
    const holder = projectFolders.find((own) => pathWithin(own, folder) !== undefined);
    const worktree = new Worktree(folder, holder);
    const linked = worktree.checkout && projectFolders.includes(mainFolder(worktree.checkout));
    if (holder !== undefined || linked || projectFolders.length === 0) return { worktree, certainty: 'recorded' };
  }
  const present = projectFolders.filter((own) => existsSync(own));
  const folder = callerFolder ?? present[0];
  if (folder === undefined) return undefined;
  const worktree = new Worktree(canonical(folder), present[0]);
  const alone = present.length === 1 && (!worktree.checkout || worktreesOf(worktree.checkout.commonDir).length === 0);
  return { worktree, certainty: cwd === null && (callerFolder !== undefined || alone) ? 'implied' : 'guess' };
}

/**
 * The branch and commit at a date. A transcript records only the branch that it began on, so the reflog supplies the
 * commit and any later switch.
 */
async function positionAt(
  date: string,
  recorded: RecordedConversation,
  match?: WorktreeMatch,
): Promise<RepositoryState> {
  const began = recorded.branch && recorded.branch !== 'HEAD' ? scrub(recorded.branch) : undefined;
  const atDate = match && match.certainty !== 'guess' ? await match.worktree.branches?.at(date) : undefined;
  const switched = (atDate?.switchedAtMs ?? 0) > Date.parse(recorded.firstAt);
  return atDate && (began === undefined || began === atDate.branch || switched)
    ? { branch: atDate.branch, commit: atDate.commit }
    : { branch: began };
}

/**
 * Makes a path repository-relative. A distiller may give it relative to the conversation's folder or to the
 * repository's root.
 */
function repositoryPath(file: string, match?: WorktreeMatch): string {
  if (!match) return file;
  const { worktree } = match;
  const normalised = file.replaceAll('\\', '/').replace(/:\d+(?:[:-]\d+)?$/, '');
  const candidates = [worktree.pathOf(normalised), worktree.pathOf(normalised, worktree.root)];
  return candidates.find((path) => path !== undefined && worktree.hashOf(path) !== undefined) ?? candidates[0] ?? file;
}

/**
 * Hashes each file as it is today, or records it as `UNSEEN` if git shows that it has changed since the conversation. A
 * missing file is skipped, since it may be a word mistaken for a path. If all of a result's files are missing, they are
 * recorded as `UNSEEN`, so that the result does not verify.
 */
async function hashesAt(
  date: string,
  position: RepositoryState,
  files: string[],
  match: WorktreeMatch,
  isResult: boolean,
): Promise<RepositoryState['hashes']> {
  const { worktree } = match;
  const inside = files.filter((file) => worktree.pathOf(file, worktree.root) === file);
  if (inside.length === 0) return undefined;
  const since = new Date(Date.parse(date) + OWN_COMMIT_WITHIN_MS);
  const changed = since.getTime() < Date.now() ? await worktree.branches?.changedSince(since, inside) : undefined;
  const readable = (await worktree.unmerged(position)) ? [] : inside;
  const found = readable.flatMap((file): [string, string][] => {
    const hash = changed?.has(file) ? UNKNOWN_HASH : worktree.hashOf(file);
    return hash === undefined ? [] : [[file, hash]];
  });
  if (found.length > 0) return Object.fromEntries(found);
  return isResult && match.certainty === 'recorded'
    ? Object.fromEntries(inside.map((file) => [file, UNKNOWN_HASH]))
    : undefined;
}
