import type { RepositoryState, Note, StaleFile } from '../protocol/notes';
import type { Hit } from '../protocol/recall';

const MAX_FILES_LISTED = 3;

/** True if the note has no file hashes to check staleness against: it names no file, or its folder was missing. */
export function isUnchecked({ hashes = {} }: RepositoryState): boolean {
  return Object.keys(hashes).length === 0;
}

export function describeStale(stale: readonly StaleFile[]): string {
  const named = stale
    .slice(0, MAX_FILES_LISTED)
    .map(({ file, state }) => `${file} ${state === 'gone' ? 'is gone' : 'has changed'}`);
  return [...named, ...(stale.length > MAX_FILES_LISTED ? [`${stale.length - MAX_FILES_LISTED} more`] : [])].join(
    ' and ',
  );
}

/** Reasons to doubt a note, worded as they appear in a block. */
export function noteWarnings(
  note: Note & Pick<Hit, 'project' | 'contradictedBy' | 'handoff' | 'replacesIn'>,
): string[] {
  const { disputed, stale, unmerged, branch = '', project, sharedBy, contradictedBy } = note;
  return [
    note.handoff && `the latest work on ${note.handoff}`,
    note.replacesIn && `replaces its wording in ${note.replacesIn}`,
    disputed && 'disputed by another conversation',
    contradictedBy && 'a later note may replace it',
    sharedBy !== undefined && `shared by ${sharedBy}`,
    project && `from the project ${project.name}`,
    unmerged && `from the unmerged branch ${branch}${unmerged === 'deleted' ? ' (deleted)' : ''}`,
    stale && `${note.kind === 'episode' ? 'since then' : 'may be stale:'} ${describeStale(stale)}`,
    note.kind === 'result' && isUnchecked(note) && 'not checked against any file',
  ].filter((warning) => typeof warning === 'string');
}
