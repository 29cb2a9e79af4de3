import { failureOf, WaymarkError, type Failure } from '../../protocol/errors';
import type { Log } from '../../system/log';
import { calibrate, type EmbedCall, type Embedder, type EmbeddingModel } from './embedder';

/** How long to wait after a failure before trying again, for automatic work and for a user's own commands. */
const REST_MS = { automatic: 30_000, asked: 1000 };

/** How to open the embedder that the settings name. It has not been tested yet. */
export interface Named {
  /** Changes whenever the model may have changed. */
  stamp: string;
  /** True for a model that runs in this process. It loads slowly, but needs no timeout. */
  local?: boolean;
  open(): EmbeddingModel | Promise<EmbeddingModel>;
}

interface Held {
  stamp: string;
  opening: Promise<Embedder>;
  stop: AbortController;
  loading?: boolean;
}

/** Keeps the configured embedder open, replaces it when the settings change, and backs off after a failure. */
export class Choice {
  private held?: Held;
  private failed?: { stamp: string; failure: Failure; atMs: number };

  constructor(
    /** Returns undefined when no embedder is configured. */
    private readonly named: () => Named | undefined,
    private readonly now: () => number,
    private readonly log: Log,
  ) {}

  /** True while a local model is being loaded. */
  get loading(): boolean {
    return this.held?.loading ?? false;
  }

  /** Whether an embedder is configured. It also closes one that the settings have stopped naming. */
  exists(): boolean {
    return this.current() !== undefined;
  }

  /** The last failure, unless a call has succeeded since. */
  failure(): Failure | undefined {
    return this.failed?.stamp === this.current()?.stamp ? this.failed?.failure : undefined;
  }

  /** The last failure, while its retry delay lasts. */
  recentFailure(automatic: boolean): Failure | undefined {
    const restMs = automatic ? REST_MS.automatic : REST_MS.asked;
    return this.now() - (this.failed?.atMs ?? 0) < restMs ? this.failure() : undefined;
  }

  recordFailure(failure: Failure, stamp = this.current()?.stamp ?? ''): void {
    if (failure.code !== this.failed?.failure.code) this.log('embedder failed', { code: failure.code });
    this.failed = { stamp, failure, atMs: this.now() };
  }

  /** Opens and tests a new embedder. If it works, `saveSettings` is called and must make it the configured one. */
  async switchTo(named: Named, call: EmbedCall, adopt: () => void): Promise<void> {
    if (named.local && named.stamp === this.held?.stamp) {
      await this.use(call, () => Promise.resolve());
      adopt();
      return;
    }
    const embedder = await open(named, call);
    this.close();
    this.failed = undefined;
    this.held = { stamp: named.stamp, opening: Promise.resolve(embedder), stop: new AbortController() };
    adopt();
  }

  /** Runs `work` with the configured embedder. The signal passed to `work` also aborts if that embedder is closed. */
  async use<T>(call: EmbedCall, work: (embedder: Embedder, call: EmbedCall) => Promise<T>): Promise<T> {
    const named = this.current();
    if (!named) throw new Error('No embedder is chosen');
    const { opening, stop } = (this.held ??= this.hold(named, call));
    const signal = AbortSignal.any([call.signal, stop.signal]);
    try {
      const embedder = await opening;
      signal.throwIfAborted();
      const result = await work(embedder, { ...call, signal });
      this.failed = undefined;
      return result;
    } catch (error) {
      if (signal.aborted) throw new WaymarkError('cancelled', 'Embedding was stopped, or the embedder was changed.');
      this.recordFailure(failureOf(error), named.stamp);
      throw error;
    }
  }

  close(): void {
    this.held?.stop.abort();
    this.held?.opening.then(({ model }) => model.close()).catch(() => undefined);
    this.held = undefined;
  }

  /** Opening continues if the caller gives up, so that the next caller finds the embedder ready. */
  private hold(named: Named, call: EmbedCall): Held {
    const stop = new AbortController();
    const held = {
      stamp: named.stamp,
      stop,
      loading: named.local,
      opening: open(named, { ...call, signal: stop.signal }),
    };
    held.opening.then(
      () => (held.loading = false),
      (error: unknown) => {
        if (this.held !== held) return;
        this.held = undefined;
        this.recordFailure(failureOf(error), named.stamp);
      },
    );
    return held;
  }

  private current(): Named | undefined {
    const named = this.named();
    if (named?.stamp !== this.held?.stamp) this.close();
    return named;
  }
}

async function open(named: Named, call: EmbedCall): Promise<Embedder> {
  const model = await named.open();
  try {
    return await calibrate(model, call);
  } catch (error) {
    model.close();
    throw error;
  }
}
