import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Core } from '../core/core';
import type { Memory } from '../memory/memory';
import { pathWithin } from '../notes/file-hashes';
import { folderStamp } from '../projects/folder-identity';
import { canonical } from '../projects/places';
import type { Restoration } from '../protocol/checkpoints';
import { failureOf, WaymarkError, type Failure } from '../protocol/errors';
import { DAY_MS } from '../system/clock';
import { namesIn } from '../system/files';
import { sha256 } from '../system/ids';
import { KeyedQueue } from '../system/keyed-queue';
import { displayPath, toGitPath, type GitPath } from './run-git';
import { currentFolderOf } from './checkpoint-folder';
import { addRecord, allRecords, isFinished, findCheckpoint, promptHash } from './checkpoint-records';
import { CheckpointRepository } from './repository';
import { applyRestore, planRestore } from './restore-files';
import { surroundingTurns } from './surrounding-turns';
import { findUnrestored } from './unrestored-files';

const TOO_LATE: Failure = {
  code: 'no-checkpoint',
  message: 'It was not finished before the agent began. Allow it more time.',
  fix: { action: 'change-setting', setting: 'checkpoints.waitMs' },
};

/** A prompt that an agent is about to act on. */
export interface CheckpointRequest {
  project: string;
  root: string;
  conversation: string;
  /** The message's id if that is known, else its text. */
  message: { id: string } | { text: string };
}

/** Takes, restores and prunes checkpoints. Each project's operations run one at a time. */
export class Checkpoints {
  /** Why the latest prompt has no checkpoint, by project id. */
  readonly failures = new Map<string, Failure>();
  private readonly queues = new KeyedQueue();

  constructor(private readonly core: Core) {}

  get busy(): boolean {
    return this.queues.busy;
  }

  finish(): Promise<void> {
    return this.queues.finish();
  }

  /**
   * Takes a checkpoint, and resolves when the agent may start. It never rejects. A checkpoint that finishes late is
   * discarded, but the files that it copied make the next one faster. Until `expiresAt`, the agent is certain not to
   * have started.
   */
  async takeBeforePrompt(prompt: CheckpointRequest, expiresAt: number): Promise<void> {
    const { settings } = this.core;
    const deadline = Math.min(expiresAt, Date.now() + settings.get('checkpoints.waitMs', prompt.project));
    const waitOver = new AbortController();
    const taking = this.take(prompt, () => {
      const inTime = Date.now() < deadline && !waitOver.signal.aborted;
      waitOver.abort();
      return inTime;
    });
    void taking.catch(() => waitOver.abort());
    await sleep(Math.max(0, deadline - Date.now()), undefined, waitOver).catch(() => undefined);
    waitOver.abort();
  }

  /**
   * Takes a checkpoint and returns its id. `isInTime` is asked once the files have been read. A prompt that gets no
   * checkpoint is recorded too, so that a restore can name it.
   */
  take({ project, root, conversation, message }: CheckpointRequest, isInTime = () => true): Promise<string> {
    const named = 'id' in message ? { message: message.id } : { words: promptHash(message.text) };
    const record = { at: new Date().toISOString(), root, stamp: folderStamp(root), conversation, ...named };
    return this.enqueue(project, async (memory) => {
      try {
        const repository = this.repository(project, root);
        const snapshot = await repository.snapshot(this.limits(project, root));
        if (!isInTime()) throw new WaymarkError(TOO_LATE.code, TOO_LATE.message, TOO_LATE.fix);
        await repository.keep(snapshot);
        this.failures.delete(project);
        return addRecord(memory.store, { ...record, ...snapshot });
      } catch (error) {
        this.failures.set(project, failureOf(error));
        addRecord(memory.store, record);
        throw error;
      } finally {
        this.expire(memory);
      }
    });
  }

  /** `cwd` is where the restore is asked for, which finds a folder that has moved. */
  restore(project: string, name: string, preview: boolean, cwd: string): Promise<Restoration> {
    return this.enqueue(project, async (memory) => {
      const { store } = memory;
      const record = findCheckpoint(store, name);
      const { id, root, tree, manifest, paths } = record;
      const folder = await currentFolderOf(this.core, project, record, cwd);
      const repository = this.repository(project, root, folder);
      const only = paths === null ? undefined : (JSON.parse(paths) as GitPath[]);
      const goal = { tree, manifest, only, atMs: Date.parse(record.at) };
      const plan = await planRestore(repository, this.limits(project, folder), goal);
      const { missed, written } = await surroundingTurns(memory, record);
      const unrestored = await findUnrestored(repository, plan, written);
      const restoration: Restoration = {
        checkpoint: id,
        folder,
        changes: plan.changes.map(({ path, before, after }) => ({
          path: displayPath(path),
          action: before && after ? 'change' : after ? 'create' : 'delete',
        })),
        blocked: plan.blocked.map(displayPath),
        kept: plan.kept.map(({ path, from }) => ({ path: displayPath(path), from: from && displayPath(from) })),
        unrestored: unrestored.map(({ path, action }) => ({ path: displayPath(path), action })),
        missed,
      };
      if (preview || plan.changes.length === 0) return restoration;

      await repository.keep(plan.present);
      const changed = JSON.stringify(plan.changes.map(({ path }) => path));
      const [at, stamp] = [new Date().toISOString(), folderStamp(folder)];
      const undo = addRecord(store, { at, root, stamp, ...plan.present, paths: changed });
      await applyRestore(repository, plan).catch((error: unknown) => {
        throw new WaymarkError('file-error', `${failureOf(error).message} The restore stopped part of the way.`, {
          action: 'undo-restore',
          checkpoint: undo,
        });
      });
      return { ...restoration, undo };
    });
  }

  content(project: string, name: string, path: string): Promise<Buffer | undefined> {
    return this.enqueue(project, ({ store }) => {
      const record = findCheckpoint(store, name);
      return this.repository(project, record.root).content(record, path);
    });
  }

  /** Drops the records that are too old or too many. */
  expire({ id, store }: Memory): void {
    const { settings } = this.core;
    const oldest = new Date(Date.now() - settings.get('checkpoints.keepDays', id) * DAY_MS).toISOString();
    const firstDropped = allRecords(store).filter(isFinished)[settings.get('checkpoints.keep', id)]?.at ?? '';
    store.run('DELETE FROM checkpoints WHERE at < ? OR at <= ?', [oldest, firstDropped]);
  }

  /** Deletes the git objects and repositories that no record refers to. */
  prune(project: string): Promise<void> {
    return this.enqueue(project, async ({ store }) => {
      const records = allRecords(store).filter(isFinished);
      const used = new Set<string>();
      for (const root of new Set(records.map((record) => record.root))) {
        const repository = this.repository(project, root);
        used.add(repository.gitDir);
        await repository.keepOnly(records.filter((record) => record.root === root));
      }
      const folder = this.folderOf(project);
      for (const name of namesIn(folder)) {
        if (!used.has(join(folder, name))) rmSync(join(folder, name), { recursive: true, force: true });
      }
    });
  }

  folderOf(project: string): string {
    return join(this.core.home, 'projects', project, 'checkpoints');
  }

  /** A repository is named after the path that its checkpoints were taken at, even if the folder has since moved. */
  private repository(project: string, root: string, folder = root): CheckpointRepository {
    return new CheckpointRepository(join(this.folderOf(project), sha256(root).slice(0, 16)), folder);
  }

  private limits(project: string, root: string) {
    const { settings, home } = this.core;
    const inside = pathWithin(root, canonical(home));
    return {
      fileMb: settings.get('checkpoints.fileMb', project),
      totalMb: settings.get('checkpoints.totalMb', project),
      excluded: inside === undefined ? [] : [toGitPath(inside)],
    };
  }

  private enqueue<T>(project: string, work: (memory: Memory) => Promise<T>): Promise<T> {
    const { memories } = this.core;
    return this.queues.run(project, () => memories.use(memories.ofProject(project), work));
  }
}
