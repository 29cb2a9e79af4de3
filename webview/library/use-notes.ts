import { useMemo } from 'preact/hooks';
import type { LibraryNote } from '../../sidecar/protocol/library';
import { request } from '../extension-api';
import { useLoad, useProject, useQuery, type LoadState } from '../hooks';
import { keyOf } from '../shared/search';

/** `standing` marks the notes that every conversation starts with. */
export type ListedNote = LibraryNote & { standing?: boolean };

interface Listing {
  notes: LibraryNote[];
  revision: string;
  filesRevision: number;
}

/** All notes. They are fetched again only when a note has changed, or a file that could make one stale. */
export function useNotes(): LoadState<ListedNote[]> {
  const { target, revision, filesRevision } = useProject();
  const { data, failure } = useLoad<Listing>(
    async (last) => {
      const known = last?.filesRevision === filesRevision ? last.revision : undefined;
      const answer = await request('library/list', { target, known, team: true });
      return { notes: answer.notes ?? last?.notes ?? [], revision: answer.revision, filesRevision };
    },
    target.cwd,
    revision,
  );
  const standing = useQuery('recall/standing', { target }).data?.notes.map(keyOf) ?? [];
  const notes = useMemo(() => {
    const keys = new Set(standing);
    return data?.notes.map((note) => (keys.has(keyOf(note)) ? { ...note, standing: true } : note));
  }, [data?.notes, standing.join('\n')]);
  return { data: notes, failure };
}
