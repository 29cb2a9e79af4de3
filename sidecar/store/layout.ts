import { join } from 'node:path';

/** The files of one store: the snapshot, and all the rest in a folder beside it. */
export function layoutOf(file: string) {
  const folder = `${file}.d`;
  return {
    snapshot: file,
    folder,
    draft: join(folder, 'snapshot.tmp'),
    /** A large store's next snapshot and its fallback copy, while they are written in the background. */
    nextSnapshot: join(folder, 'next.tmp'),
    nextPrevious: join(folder, 'next-previous.tmp'),
    journal: join(folder, 'journal'),
    previousSnapshot: join(folder, 'previous.sqlite'),
    previousJournal: join(folder, 'previous.journal'),
    lock: join(folder, 'lock'),
    setAside: join(folder, 'set-aside'),
    gitignore: join(folder, '.gitignore'),
  };
}

export type StoreLayout = ReturnType<typeof layoutOf>;
