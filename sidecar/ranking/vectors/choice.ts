import { failureOf, WaymarkError, type Failure } from '../../protocol/errors';
import type { Log } from '../../system/log';
import { calibrate, type EmbedCall, type Embedder, type EmbeddingModel } from './embedder';

/** How long after a failure the embedder is left alone: by automatic work, and by the rest of a person's queries. */
const REST_MS = { automatic: 30_000, asked: 1000 };

/** An embedder that the settings name, and that may or may not work. */
export interface Named {
  /** Changes whenever it may have become another model. */
  stamp: string;
  /** True when it runs here. It is slow to load, and sure to finish. */
  local?: boolean;
  open(): EmbeddingModel | Promise<EmbeddingModel>;
}

interface Held {
  stamp: string;
  opening: Promise<Embedder>;
  stop: AbortController;
  loading?: boolean;
}

/** Keeps the chosen embedder open, and replaces it when the choice changes. */
export class Choice {
  private held?: Held;
  private failed?: { stamp: string; failure: Failure; atMs: number };

  constructor(
    /** Undefined when there is none. */
    private readonly named: () => Named | undefined,
    private readonly now: () => number,
    private readonly log: Log,
  ) {}

  /** True while a local model is being loaded. */
  get loading(): boolean {
    return this.held?.loading ?? false;
  }

  /** Also closes an embedder that is no longer chosen. */
  exists(): boolean {
    return this.current() !== undefined;
  }

  /** What went wrong last, unless it has worked since. */
  failure(): Failure | undefined {
    return this.failed?.stamp === this.current()?.stamp ? this.failed?.failure : undefined;
  }

  /** The failure, for as long as it is too soon to try again. */
  recentFailure(automatic: boolean): Failure | undefined {
    const restMs = automatic ? REST_MS.automatic : REST_MS.asked;
    return this.now() - (this.failed?.atMs ?? 0) < restMs ? this.failure() : undefined;
  }

  recordFailure(failure: Failure, stamp = this.current()?.stamp ?? ''): void {
    if (failure.code !== this.failed?.failure.code) this.log('embedder failed', { code: failure.code });
    this.failed = { stamp, failure, atMs: this.now() };
  }

  /** Opens and tries an embedder before it is chosen. `adopt` is called if it works, and must make it the named one. */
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

  /** Runs `work` with the chosen embedder. The signal that it is given also ends when that one is closed. */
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

  /** Opening goes on when the caller gives up, so that the next one finds the embedder ready. */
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
