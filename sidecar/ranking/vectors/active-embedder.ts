import { failureOf, WaymarkError, type Failure } from '../../protocol/errors';
import type { Log } from '../../system/log';
import { calibrate, type EmbedCall, type Embedder, type EmbeddingModel } from './embedder';

/** How long to wait after a failure before trying again, for automatic work and for a user's own commands. */
const RETRY_DELAY_MS = { automatic: 30_000, manual: 1000 };

/** How to open the embedder that the settings name. It has not been tested yet. */
export interface EmbedderSource {
  /** Changes whenever the model may have changed. */
  stamp: string;
  /** True for a model that runs in this process. It loads slowly, but needs no timeout. */
  local?: boolean;
  open(): EmbeddingModel | Promise<EmbeddingModel>;
}

interface OpenEmbedder {
  stamp: string;
  opening: Promise<Embedder>;
  stop: AbortController;
  loading?: boolean;
}

/** Keeps the configured embedder open, replaces it when the settings change, and backs off after a failure. */
export class ActiveEmbedder {
  private current?: OpenEmbedder;
  private failed?: { stamp: string; failure: Failure; atMs: number };

  constructor(
    /** Returns undefined when no embedder is configured. */
    private readonly readSettings: () => EmbedderSource | undefined,
    private readonly now: () => number,
    private readonly log: Log,
  ) {}

  /** True while a local model is being loaded. */
  get loading(): boolean {
    return this.current?.loading ?? false;
  }

  /** Whether an embedder is configured. It also closes one that the settings have stopped naming. */
  exists(): boolean {
    return this.checkSettings() !== undefined;
  }

  /** The last failure, unless a call has succeeded since. */
  failure(): Failure | undefined {
    return this.failed?.stamp === this.checkSettings()?.stamp ? this.failed?.failure : undefined;
  }

  /** The last failure, while its retry delay lasts. */
  recentFailure(automatic: boolean): Failure | undefined {
    const delayMs = automatic ? RETRY_DELAY_MS.automatic : RETRY_DELAY_MS.manual;
    return Math.abs(this.now() - (this.failed?.atMs ?? 0)) < delayMs ? this.failure() : undefined;
  }

  recordFailure(failure: Failure, stamp = this.checkSettings()?.stamp ?? ''): void {
    if (failure.code !== this.failed?.failure.code) this.log('embedder failed', { code: failure.code });
    this.failed = { stamp, failure, atMs: this.now() };
  }

  /** Opens and tests a new embedder. If it works, `saveSettings` is called and must make it the configured one. */
  async switchTo(source: EmbedderSource, call: EmbedCall, saveSettings: () => void): Promise<void> {
    if (source.local && source.stamp === this.current?.stamp) {
      await this.use(call, () => Promise.resolve());
      saveSettings();
      return;
    }
    const embedder = await open(source, call);
    this.close();
    this.failed = undefined;
    this.current = { stamp: source.stamp, opening: Promise.resolve(embedder), stop: new AbortController() };
    saveSettings();
  }

  /** Runs `work` with the configured embedder. The signal passed to `work` also aborts if that embedder is closed. */
  async use<T>(call: EmbedCall, work: (embedder: Embedder, call: EmbedCall) => Promise<T>): Promise<T> {
    const source = this.checkSettings();
    if (!source) throw new Error('No embedder is chosen');
    const { opening, stop } = (this.current ??= this.startOpening(source, call));
    const signal = AbortSignal.any([call.signal, stop.signal]);
    try {
      const embedder = await opening;
      signal.throwIfAborted();
      const result = await work(embedder, { ...call, signal });
      this.failed = undefined;
      return result;
    } catch (error) {
      if (signal.aborted) throw new WaymarkError('cancelled', 'Embedding was stopped, or the embedder was changed.');
      this.recordFailure(failureOf(error), source.stamp);
      throw error;
    }
  }

  close(): void {
    this.current?.stop.abort();
    this.current?.opening.then(({ model }) => model.close()).catch(() => undefined);
    this.current = undefined;
  }

  /** Opening continues if the caller gives up, so that the next caller finds the embedder ready. */
  private startOpening(source: EmbedderSource, call: EmbedCall): OpenEmbedder {
    const stop = new AbortController();
    const current = {
      stamp: source.stamp,
      stop,
      loading: source.local,
      opening: open(source, { ...call, signal: stop.signal }),
    };
    current.opening.then(
      () => (current.loading = false),
      (error: unknown) => {
        if (this.current !== current) return;
        this.current = undefined;
        this.recordFailure(failureOf(error), source.stamp);
      },
    );
    return current;
  }

  private checkSettings(): EmbedderSource | undefined {
    const source = this.readSettings();
    if (source?.stamp !== this.current?.stamp) this.close();
    return source;
  }
}

async function open(source: EmbedderSource, call: EmbedCall): Promise<Embedder> {
  const model = await source.open();
  try {
    return await calibrate(model, call);
  } catch (error) {
    model.close();
    throw error;
  }
}
