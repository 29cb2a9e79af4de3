import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createMemory, type Memory, type MemorySurroundings } from './memory';
import { MEMORY_FORMAT } from '../store/memory-format';
import { openStore } from '../store/open';
import { makePrivateFolder } from '../system/files';

const inUse = new Set<string>();

/** Runs `work` with an empty temporary store under `parent`. It also removes any that a killed process left there. */
export async function withScratchMemory<T>(
  parent: string,
  work: (memory: Memory) => Promise<T>,
  options?: MemorySurroundings,
): Promise<T> {
  const remove = (folder: string) => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  makePrivateFolder(parent);
  for (const left of readdirSync(parent).map((name) => join(parent, name))) if (!inUse.has(left)) remove(left);
  const folder = mkdtempSync(join(parent, 'store-'));
  inUse.add(folder);
  try {
    const store = await openStore(join(folder, 'store.sqlite'), MEMORY_FORMAT);
    try {
      return await work(createMemory(folder, 'project', store, options));
    } finally {
      store.close();
    }
  } finally {
    inUse.delete(folder);
    remove(folder);
  }
}
