import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isMarkedOff } from '../connect/off-switch';
import type { Scope } from '../protocol/method-schema';
import type { TableChange } from '../store/changes';
import { MEMORY_FORMAT } from '../store/memory-format';
import { openStore } from '../store/open';
import { createMemory, type ErasureListener, type Memory } from './memory';
import { scrubStoreIfDue } from './scrub-store';

const CLOSE_UNUSED_MS = 15 * 60_000;
const LOCK_WAIT_MS = 10_000;
const TEAM = '/team';

/** The project that a store belongs to, whether it is the project's own or its team's. */
export function projectOf(id: string): string {
  return id.endsWith(TEAM) ? id.slice(0, -TEAM.length) : id;
}

/** Identifies a store, open or not. */
export interface StoreAddress {
  id: string;
  scope: Scope;
  file: string;
  /** True for a store file that a user names. It is open only while in use, and is self-contained afterwards. */
  portable: boolean;
}

type OpenListener = (memory: Memory, address: StoreAddress) => void | Promise<void>;

type Listener = (memory: Memory, changes: readonly TableChange[]) => void;

interface OpenStore {
  opening: Promise<Memory>;
  /** Resolves before `opening`, as soon as the notes are safe to read. */
  notesScrubbed: Promise<Memory>;
  memory?: Memory;
  users: number;
  closing?: NodeJS.Timeout;
}

/** Opens stores on demand, shares them between callers, and closes idle ones. */
export class Memories {
  private readonly erasureListeners: ErasureListener[] = [];
  private readonly entries = new Map<string, OpenStore>();
  private readonly listeners: Listener[] = [];
  private readonly openListeners: OpenListener[] = [];
  private useListener?: (memory: Memory) => void;
  private foldersOf: (id: string) => string[] = () => [];

  constructor(private readonly home: string) {}

  /** Sets the lookup of a project's folders, which lets a note record the files that it depends on. */
  locateWith(foldersOf: (id: string) => string[]): void {
    this.foldersOf = foldersOf;
  }

  /** Calls `listener` after each commit to any store in the home. */
  onChange(listener: Listener): void {
    this.listeners.push(listener);
  }

  /** Calls `listener` as a store in the home is opened. The store is not used until its promise, if any, settles. */
  onOpen(listener: OpenListener): void {
    this.openListeners.push(listener);
  }

  /** Calls `listener` before and after each use of any store. */
  aroundUse(listener: (memory: Memory) => void): void {
    this.useListener = listener;
  }

  onErasure(listener: ErasureListener): void {
    this.erasureListeners.push(listener);
  }

  ofProject(id: string): StoreAddress {
    return { id, scope: 'project', file: join(this.home, 'projects', id, 'store.sqlite'), portable: false };
  }

  /** The notes that a project's teammates have shared. */
  ofTeam(project: string): StoreAddress {
    return this.ofProject(project + TEAM);
  }

  ofUser(): StoreAddress {
    return { id: 'user', scope: 'user', file: join(this.home, 'user', 'store.sqlite'), portable: false };
  }

  ofFile(file: string): StoreAddress {
    return { id: file, scope: 'project', file, portable: true };
  }

  exists({ file, portable }: StoreAddress): boolean {
    return existsSync(portable ? file : `${file}.d`) || existsSync(file);
  }

  /**
   * Runs `work` with the store open, creating it if need be. The memory must not be used after `work` ends. With
   * `patienceMs`, it waits no longer for the work that follows an upgrade, once the notes are scrubbed. Such `work` must
   * not read conversations' text while `isScrubDue`.
   */
  async use<T>(address: StoreAddress, work: (memory: Memory) => T | Promise<T>, patienceMs?: number): Promise<T> {
    const entry = this.entries.get(address.file) ?? this.startOpening(address);
    this.entries.set(address.file, entry);
    entry.users++;
    clearTimeout(entry.closing);
    try {
      const memory = await (patienceMs === undefined || entry.memory
        ? entry.opening
        : this.openedOrScrubbed(address, entry, patienceMs));
      this.useListener?.(memory);
      try {
        return await work(memory);
      } finally {
        this.useListener?.(memory);
        if (address.portable) await memory.store.snapshotInBackground();
      }
    } finally {
      if (--entry.users === 0) this.release(address, entry);
    }
  }

  /** Like `use`, for those of the stores that exist. It creates none. */
  useExisting<T>(
    addresses: readonly StoreAddress[],
    work: (memories: Memory[]) => T | Promise<T>,
    patienceMs?: number,
  ): Promise<T> {
    const next = async ([first, ...rest]: StoreAddress[], open: Memory[]): Promise<T> =>
      first ? this.use(first, (memory) => next(rest, [...open, memory]), patienceMs) : work(open);
    return next(
      addresses.filter((address) => this.exists(address)),
      [],
    );
  }

  close(): void {
    for (const file of this.entries.keys()) this.closeOne(file);
  }

  private startOpening(address: StoreAddress): OpenStore {
    let onNotesScrubbed: (memory: Memory) => void;
    const entry: OpenStore = {
      notesScrubbed: new Promise((resolve) => (onNotesScrubbed = resolve)),
      opening: this.open(address, (memory) => onNotesScrubbed(memory)).then((memory) => (entry.memory = memory)),
      users: 0,
    };
    return entry;
  }

  private openedOrScrubbed(address: StoreAddress, entry: OpenStore, patienceMs: number): Promise<Memory> {
    // This use lasts until the store has opened, so that it is not let go before then.
    this.use(address, () => undefined).catch(() => undefined);
    return Promise.race([entry.opening, sleep(patienceMs, undefined, { ref: false }).then(() => entry.notesScrubbed)]);
  }

  private async open(address: StoreAddress, onNotesScrubbed: (memory: Memory) => void): Promise<Memory> {
    const { id, scope, file, portable } = address;
    const store = await openStore(file, MEMORY_FORMAT, { portable, lockWaitMs: portable ? LOCK_WAIT_MS : 0 });
    const memory = createMemory(id, scope, store, {
      textFolder: portable ? undefined : join(dirname(file), 'conversations'),
      isOff: (conversation) => isMarkedOff(this.home, conversation),
      erasureListeners: this.erasureListeners,
      folders: () => this.foldersOf(id),
    });
    if (!portable) store.onCommit((changes) => this.listeners.forEach((listener) => listener(memory, changes)));
    await scrubStoreIfDue(memory, () => onNotesScrubbed(memory)).catch((error: unknown) => {
      store.close();
      throw error;
    });
    for (const listener of portable ? [] : this.openListeners) await listener(memory, address);
    return memory;
  }

  private release({ file, portable }: StoreAddress, entry: OpenStore): void {
    if (portable || !entry.memory) this.closeOne(file);
    else entry.closing = setTimeout(() => this.closeOne(file), CLOSE_UNUSED_MS).unref();
  }

  private closeOne(file: string): void {
    const entry = this.entries.get(file);
    this.entries.delete(file);
    clearTimeout(entry?.closing);
    if (!entry?.memory) return;
    const { index, episodeIndex, store } = entry.memory;
    try {
      for (const one of [index, episodeIndex]) one.finishSaving();
    } finally {
      store.close();
    }
  }
}
