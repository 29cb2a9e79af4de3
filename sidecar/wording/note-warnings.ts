import type { Basis, Note, StaleFile } from '../protocol/notes';
import type { Hit } from '../protocol/recall';

const FILES_NAMED = 3;

/** True for a note that names no file, or only files of a folder that was not at hand when it was filed. */
export function isUnchecked({ hashes = {} }: Basis): boolean {
  return Object.keys(hashes).length === 0;
}

export function describeStale(stale: readonly StaleFile[]): string {
  const named = stale
    .slice(0, FILES_NAMED)
    .map(({ file, state }) => `${file} ${state === 'gone' ? 'is gone' : 'has changed'}`);
  return [...named, ...(stale.length > FILES_NAMED ? [`${stale.length - FILES_NAMED} more`] : [])].join(' and ');
}

/** What a reader must know before trusting a note, in the words of the block. */
export function warningsOf(note: Note & Pick<Hit, 'project'>): string[] {
  const { disputed, stale, unmerged, branch = '', project, sharedBy } = note;
  return [
    disputed && 'disputed by another conversation',
    sharedBy !== undefined && `shared by ${sharedBy}`,
    project && `from the project ${project.name}`,
    unmerged && `from the unmerged branch ${branch}${unmerged === 'deleted' ? ' (deleted)' : ''}`,
    stale && `may be stale: ${describeStale(stale)}`,
    note.kind === 'result' && isUnchecked(note) && 'not checked against any file',
  ].filter((warning) => typeof warning === 'string');
}
