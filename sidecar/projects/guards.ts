import { failureOf, WaymarkError, type Failure } from '../protocol/errors';
import type { Store } from '../store/store';

/** Throws when some work is no longer allowed. */
export type Permission = () => void;

const DECIDING_TABLES = ['settings', 'projects', 'places', 'private_conversations'];

/** Holds long work to the person's word as it stands now: a switch, a seat or a private mark may change under it. */
export class Guards {
  private readonly watching = new Set<{ check: Permission; onBreach: (why: Failure) => void }>();

  constructor(machine: Store) {
    machine.onCommit((changes) => {
      if (!changes.some(({ table }) => DECIDING_TABLES.includes(table))) return;
      for (const guard of this.watching) this.enforce(guard);
    });
  }

  /** Calls back once, as soon as the check fails, which may be at once. Gives the way to stop watching. */
  watch(check: Permission, onBreach: (why: Failure) => void): () => void {
    const guard = { check, onBreach };
    this.watching.add(guard);
    this.enforce(guard);
    return () => this.watching.delete(guard);
  }

  /** Runs work under a signal that also aborts when the check fails. It then rejects with the check's own error. */
  async during<T>(check: Permission, outer: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const abort = new AbortController();
    const follow = () => abort.abort(new WaymarkError('cancelled', 'The call was cancelled.'));
    if (outer.aborted) follow();
    outer.addEventListener('abort', follow);
    const unwatch = this.watch(check, ({ code, message }) => abort.abort(new WaymarkError(code, message)));
    try {
      abort.signal.throwIfAborted();
      return await work(abort.signal);
    } catch (error) {
      abort.signal.throwIfAborted();
      throw error;
    } finally {
      unwatch();
      outer.removeEventListener('abort', follow);
    }
  }

  private enforce(guard: { check: Permission; onBreach: (why: Failure) => void }): void {
    try {
      guard.check();
    } catch (error) {
      this.watching.delete(guard);
      guard.onBreach(failureOf(error));
    }
  }
}
