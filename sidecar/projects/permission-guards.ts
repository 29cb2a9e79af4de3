import { failureOf, WaymarkError, type Failure } from '../protocol/errors';
import type { Store } from '../store/store';

/** Throws if some work is not permitted. */
export type Permission = () => void;

const PERMISSION_TABLES = ['settings', 'projects', 'places', 'private_conversations'];

/** Aborts running work when permission is withdrawn, by a change to a switch, a seat or a private mark. */
export class PermissionGuards {
  private readonly watching = new Set<{ check: Permission; onDenied: (why: Failure) => void }>();

  constructor(machine: Store) {
    machine.onCommit((changes) => {
      if (!changes.some(({ table }) => PERMISSION_TABLES.includes(table))) return;
      for (const guard of this.watching) this.enforce(guard);
    });
  }

  /** Calls back once when the check fails, which may be immediately. Returns a function that stops watching. */
  watch(check: Permission, onDenied: (why: Failure) => void): () => void {
    const guard = { check, onDenied };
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
    const unwatch = this.watch(check, ({ code, message, fix }) => abort.abort(new WaymarkError(code, message, fix)));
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

  private enforce(guard: { check: Permission; onDenied: (why: Failure) => void }): void {
    try {
      guard.check();
    } catch (error) {
      this.watching.delete(guard);
      guard.onDenied(failureOf(error));
    }
  }
}
