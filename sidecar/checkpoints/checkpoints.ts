import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Core } from '../core/core';
import type { Memory } from '../memory/memory';
import { pathWithin } from '../notes/file-hashes';
import { canonical } from '../projects/places';
import type { Restoration } from '../protocol/checkpoints';
import { failureOf, WaymarkError, type Failure } from '../protocol/errors';
import { namesIn } from '../system/files';
import { sha256 } from '../system/ids';
import { KeyedQueue } from '../system/keyed-queue';
import { displayPath, toGitPath, type GitPath } from './run-git';
import { addRecord, allRecords, isFinished, findCheckpoint, promptHash } from './checkpoint-records';
import { CheckpointRepository } from './repository';
import { applyRestore, planRestore } from './restore-files';

const DAY_MS = 86_400_000;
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
  /** The latest time at which the agent is certain not to have started. */
  expiresAt: number;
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
   * discarded, but the files that it copied make the next one faster.
   */
  async takeBeforePrompt({ project, root, conversation, message, expiresAt }: CheckpointRequest): Promise<void> {
    const { settings } = this.core;
    if (!settings.get('checkpoints.enabled', project)) return;
    const at = new Date().toISOString();
    const deadline = Math.min(expiresAt, Date.now() + settings.get('checkpoints.waitMs', project));
    const named = 'id' in message ? { message: message.id } : { words: promptHash(message.text) };
    const waitOver = new AbortController();

    const taking = this.enqueue(project, async (memory) => {
      const repository = this.repository(project, root);
      const snapshot = await repository.snapshot(this.limits(project, root));
      const inTime = Date.now() < deadline && !waitOver.signal.aborted;
      waitOver.abort();
      if (inTime) await repository.keep(snapshot);
      addRecord(memory.store, { at, root, conversation, ...named, ...(inTime && snapshot) });
      if (inTime) this.failures.delete(project);
      else this.failures.set(project, TOO_LATE);
      this.expire(memory);
    });
    void taking.catch((error: unknown) => this.failures.set(project, failureOf(error))).then(() => waitOver.abort());
    await sleep(Math.max(0, deadline - Date.now()), undefined, waitOver).catch(() => undefined);
    waitOver.abort();
  }

  restore(project: string, name: string, preview: boolean): Promise<Restoration> {
    return this.enqueue(project, async ({ store }) => {
      const { id, root, tree, manifest, paths } = findCheckpoint(store, name);
      const repository = this.repository(project, root);
      const only = paths === null ? undefined : (JSON.parse(paths) as GitPath[]);
      const plan = await planRestore(repository, this.limits(project, root), { tree, manifest, only });
      const restoration: Restoration = {
        checkpoint: id,
        folder: root,
        changes: plan.changes.map(({ path, before, after }) => ({
          path: displayPath(path),
          action: before && after ? 'change' : after ? 'create' : 'delete',
        })),
        blocked: plan.blocked.map(displayPath),
      };
      if (preview || plan.changes.length === 0) return restoration;

      await repository.keep(plan.present);
      const changed = JSON.stringify(plan.changes.map(({ path }) => path));
      const undo = addRecord(store, { at: new Date().toISOString(), root, ...plan.present, paths: changed });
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

  private repository(project: string, root: string): CheckpointRepository {
    return new CheckpointRepository(join(this.folderOf(project), sha256(root).slice(0, 16)), root);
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
