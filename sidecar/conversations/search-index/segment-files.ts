import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { layoutOf } from '../../store/layout';
import { isFolder, makePrivateFolder, namesIn, OWNER_ONLY_FILE } from '../../system/files';
import { Segment } from './segment';

/** The segments of a store's conversation index on disk. They are a cache, so a failed read or write is no error. */
export class SegmentFiles {
  private readonly folder: string;

  constructor(storeFile: string) {
    this.folder = join(layoutOf(storeFile).folder, 'conversation-index');
  }

  names(): string[] {
    return isFolder(this.folder) ? namesIn(this.folder) : [];
  }

  /** Removes a file that cannot be used. */
  read(name: string): Segment | undefined {
    try {
      const segment = Segment.read(readFileSync(join(this.folder, name)));
      if (segment?.name === name) return segment;
    } catch {
      // Its conversations are indexed again.
    }
    this.remove(name);
    return undefined;
  }

  write({ name, bytes }: Segment): void {
    try {
      if (!isFolder(this.folder)) this.removeAll();
      makePrivateFolder(this.folder);
      writeFileSync(join(this.folder, name), bytes, { mode: OWNER_ONLY_FILE });
    } catch {
      // The next start indexes its conversations again.
    }
  }

  remove(name: string): void {
    rmSync(join(this.folder, name), { recursive: true, force: true });
  }

  removeAll(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
