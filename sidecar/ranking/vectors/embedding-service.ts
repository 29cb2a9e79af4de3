import { failureOf, type Failure } from '../../protocol/errors';
import { plural } from '../../wording/format';
import type { Store } from '../../store/store';
import { cutMiddle } from '../../text/shorten';
import { scrub } from '../../text/scrub';
import type { IndexedStore } from '../corpus';
import { unit } from './arithmetic';
import type { ActiveEmbedder } from './active-embedder';
import type { EmbedCall, Embedder } from './embedder';
import { NoteVectors } from './note-vectors';
import type { VectorIndex } from './vector-index';

const QUERY_LIMIT_CHARS = 1200;
/** For a search with no time limit: how long it waits for progress, and the largest backlog that it embeds first. */
const COMMAND_LIMITS = { waitMs: 10_000, notes: 1000 };
/** A prompt waits for a few new notes, but not for a backlog. */
const MAX_NOTES_PER_PROMPT = 4;
/** With a larger share of notes unembedded, vector search would unfairly favour the others. */
const MAX_MISSING_SHARE = 0.1;

/** A query's vector, and the vector indexes to compare it with. */
export interface EmbeddedQuery {
  /** Of unit length. */
  query: Float32Array;
  unrelated: number;
  indexOf: (indexed: IndexedStore) => VectorIndex | undefined;
}

export type QueryEmbeddingResult = { embedded: EmbeddedQuery } | Failure;

/** Keeps a store open while `work` runs. It skips `work` for a store where background work is not allowed. */
export type KeepStoreOpen = (indexed: IndexedStore, work: () => Promise<void>) => Promise<void>;

/** Keeps stores' vectors up to date with their notes and with the chosen embedder, and embeds queries. */
export class EmbeddingService {
  private readonly vectors = new WeakMap<Store, NoteVectors>();
  private readonly followed = new WeakSet<Store>();
  private readonly inBackground = new Set<Store>();
  private readonly filling = new Set<{ vectors: NoteVectors }>();
  private readonly closing = new AbortController();

  constructor(
    readonly active: ActiveEmbedder,
    private readonly keepOpen: KeepStoreOpen,
  ) {}

  get busy(): boolean {
    return this.inBackground.size > 0;
  }

  /** Progress across the stores that are being embedded, if any are. */
  progress(): { done: number; total: number } | undefined {
    const stores = [...new Set(Array.from(this.filling, ({ vectors }) => vectors))].filter(
      ({ missing }) => missing > 0,
    );
    const done = stores.reduce((sum, { index }) => sum + index.size, 0);
    return stores.length === 0 ? undefined : { done, total: stores.reduce((sum, { missing }) => sum + missing, done) };
  }

  /** Embeds a store's notes in the background, now and whenever they change. */
  follow(indexed: IndexedStore): void {
    if (!this.followed.has(indexed.store)) {
      this.followed.add(indexed.store);
      indexed.store.onCommit((changes) => {
        if (changes.some(({ table }) => table === 'notes')) this.catchUp(indexed);
      });
    }
    this.catchUp(indexed);
  }

  /** Embeds every note that lacks a vector. Returns the number of notes, and how many of them had none. */
  embedAll(stores: readonly IndexedStore[], signal: AbortSignal): Promise<{ notes: number; embedded: number }> {
    return this.active.use(callFor(stores, false, signal), async (embedder, call) => {
      const counts = { notes: 0, embedded: 0 };
      for (const indexed of stores) {
        const vectors = await this.loaded(indexed, embedder, call);
        counts.embedded += vectors.missing;
        await this.fill(vectors, call);
        counts.notes += vectors.index.size;
        this.follow(indexed);
      }
      return counts;
    });
  }

  /** Embeds a query, or returns why vectors cannot be used. `waitMs` is absent for a user's own command. */
  async embedQuery(stores: readonly IndexedStore[], text: string, waitMs?: number): Promise<QueryEmbeddingResult> {
    const automatic = waitMs !== undefined;
    const recentFailure = this.active.recentFailure(automatic);
    if (recentFailure) return recentFailure;
    for (const indexed of stores) this.follow(indexed);

    // A store may be closed once this returns, so work that is still running is aborted then.
    const done = new AbortController();
    const limitMs = Math.round(waitMs ?? COMMAND_LIMITS.waitMs);
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<QueryEmbeddingResult>((settle) => {
      const progressMark = () =>
        stores.map(({ store }) => this.vectors.get(store)?.index.size ?? 0).join() + String(this.active.loading);
      let lastMark = progressMark();
      timer = setInterval(() => {
        const failure: Failure = {
          code: 'model-timeout',
          message: `The embedder did not answer within ${limitMs} ms.`,
        };
        // A user's command keeps waiting while the model is loading or notes are being embedded.
        if (!automatic && (lastMark !== (lastMark = progressMark()) || this.active.loading)) return;
        if (!automatic) this.active.recordFailure(failure);
        settle(failure);
      }, limitMs);
    });
    const result = this.active
      .use(callFor(stores, automatic, done.signal), (embedder, call) => this.prepareQuery(stores, text, embedder, call))
      .catch(failureOf);
    try {
      return await Promise.race([result, late]);
    } finally {
      clearInterval(timer);
      done.abort();
    }
  }

  close(): void {
    this.closing.abort();
    this.active.close();
  }

  private async prepareQuery(
    stores: readonly IndexedStore[],
    text: string,
    embedder: Embedder,
    call: EmbedCall,
  ): Promise<QueryEmbeddingResult> {
    const all = new Map<IndexedStore, NoteVectors>();
    for (const indexed of stores) {
      const vectors = await this.loaded(indexed, embedder, call);
      if (vectors.missing <= (call.automatic ? MAX_NOTES_PER_PROMPT : COMMAND_LIMITS.notes))
        await this.fill(vectors, call);
      all.set(indexed, vectors);
    }
    const missing = [...all.values()].reduce((sum, vectors) => sum + vectors.missing, 0);
    const notes = [...all.values()].reduce((sum, { index }) => sum + index.size, missing);
    if (missing > notes * MAX_MISSING_SHARE) {
      return {
        code: 'model-timeout',
        message: `The embedder has ${plural(missing, 'note')} of ${notes} still to embed.`,
      };
    }
    // Cutting first could split a secret, and so hide it from the scrubber.
    const [query] = await embedder.model.embed([cutMiddle(scrub(text), QUERY_LIMIT_CHARS)], call);
    if (query?.length !== embedder.dimensions) throw new Error("The embedder's vectors changed in length");
    return {
      embedded: { query: unit(query), unrelated: embedder.unrelated, indexOf: (indexed) => all.get(indexed)?.index },
    };
  }

  private catchUp(indexed: IndexedStore): void {
    const { store } = indexed;
    if (this.inBackground.has(store) || this.closing.signal.aborted) return;
    if (!this.active.exists() || this.active.recentFailure(true)) return;
    this.inBackground.add(store);
    void this.keepOpen(indexed, () =>
      this.active.use(callFor([indexed], true, this.closing.signal), async (embedder, call) => {
        await this.fill(await this.loaded(indexed, embedder, call), call);
      }),
    )
      // The active embedder keeps the failure for `doctor`, and the next change or search tries again.
      .catch(() => undefined)
      .finally(() => this.inBackground.delete(store));
  }

  private async loaded({ store }: IndexedStore, embedder: Embedder, { signal }: EmbedCall): Promise<NoteVectors> {
    signal.throwIfAborted();
    let vectors = this.vectors.get(store);
    if (vectors?.embedder !== embedder) {
      vectors?.close();
      this.vectors.set(store, (vectors = new NoteVectors(store, embedder)));
    }
    await vectors.ready(signal);
    return vectors;
  }

  private async fill(vectors: NoteVectors, call: EmbedCall): Promise<void> {
    const entry = { vectors };
    this.filling.add(entry);
    await vectors.embedMissing(call).finally(() => this.filling.delete(entry));
  }
}

function callFor([first]: readonly IndexedStore[], automatic: boolean, signal: AbortSignal): EmbedCall {
  return { project: first?.id ?? '', automatic, signal };
}
