import type { Store } from '../../store/store';
import { shorten } from '../../text/shorten';
import { quantise } from './arithmetic';
import type { EmbedCall, Embedder } from './embedder';
import { VectorIndex } from './vector-index';
import { giveWay } from '../../system/time-slices';

/** How many notes are read before yielding to other clients. */
const NOTES_PER_STEP = 1000;
const TEXT_LIMIT_CHARS = 1200;

const WANTED = `FROM json_each(?) AS wanted CROSS JOIN notes ON notes.id = wanted.value
  CROSS JOIN versions ON versions.id = notes.version AND state = 'active' AND kind != 'episode'`;
const VECTORS = `SELECT notes.id, vector ${WANTED}
  LEFT JOIN vectors ON vectors.note = notes.id AND vectors.version = notes.version AND model = ?`;
const TEXTS = `SELECT notes.id, version, name, description, body ${WANTED}`;
/** A note that was forgotten or changed while the model worked gets no vector. */
const SAVE = `INSERT OR REPLACE INTO vectors SELECT id, version, ?, ? FROM notes WHERE id = ? AND version = ?`;

type NoteText = Record<'id' | 'version' | 'name' | 'description' | 'body', string>;

/** One store's vectors for one embedder: an in-memory index of them, and the notes that still lack one. */
export class NoteVectors {
  readonly index: VectorIndex;
  readonly close: () => void;
  /** Ids of notes whose entries may be out of date. */
  private readonly pending: Set<string>;
  private readonly unembedded = new Set<string>();
  private batch?: Promise<unknown>;

  constructor(
    private readonly store: Store,
    readonly embedder: Embedder,
  ) {
    this.index = new VectorIndex(embedder.dimensions);
    const [all] = store.all<{ ids: string }>('SELECT json_group_array(id) AS ids FROM notes');
    this.pending = new Set(JSON.parse(all?.ids ?? '[]') as string[]);
    this.close = store.onCommit((changes) => {
      for (const { gone, rows } of changes.filter(({ table }) => table === 'notes' || table === 'vectors')) {
        for (const [id] of [...gone, ...rows]) if (typeof id === 'string') this.pending.add(id);
      }
    });
  }

  /** How many active notes have no vector, as of the last `ready`. */
  get missing(): number {
    return this.unembedded.size;
  }

  /** Reads the store's changes in steps, yielding between them. */
  async ready(signal?: AbortSignal): Promise<void> {
    for (let first = true; this.pending.size > 0; first = false) {
      if (!first) await giveWay();
      signal?.throwIfAborted();
      const ids = firstOf(this.pending, NOTES_PER_STEP);
      const rows = this.store.all<{ id: string; vector: Uint8Array | null }>(VECTORS, [
        JSON.stringify(ids),
        this.embedder.id,
      ]);
      for (const id of ids) {
        this.pending.delete(id);
        this.unembedded.delete(id);
        this.index.remove(id);
      }
      for (const { id, vector } of rows) {
        if (vector?.length === this.embedder.dimensions) this.index.put(id, new Int8Array(vector));
        else this.unembedded.add(id);
      }
    }
  }

  /** Embeds every note that lacks a vector, one batch at a time across callers. An aborted call writes nothing more. */
  async embedMissing(call: EmbedCall): Promise<void> {
    for (;;) {
      await this.ready(call.signal);
      if (this.missing === 0) return;
      call.signal.throwIfAborted();
      if (this.batch) await this.batch;
      else {
        const batch = this.embedBatch(call).finally(() => (this.batch = undefined));
        this.batch = batch.catch(() => undefined);
        await batch;
      }
    }
  }

  private async embedBatch(call: EmbedCall): Promise<void> {
    const { store, embedder } = this;
    const ids = firstOf(this.unembedded, embedder.model.textsPerCall);
    const notes = store.all<NoteText>(TEXTS, [JSON.stringify(ids)]);
    const vectors = notes.length === 0 ? [] : await embedder.model.embed(notes.map(textOf), call);
    call.signal.throwIfAborted();
    store.transact(() => {
      vectors.forEach((vector, at) => {
        store.run(SAVE, [embedder.id, new Uint8Array(quantise(vector).buffer), notes[at]?.id, notes[at]?.version]);
      });
    });
  }
}

function firstOf(ids: Set<string>, most: number): string[] {
  const first: string[] = [];
  for (const id of ids) if (first.push(id) === most) break;
  return first;
}

/** The text to embed. Cues are left out: they are bare keywords, and are never sent to a model. */
function textOf({ name, description, body }: NoteText): string {
  const said = body.startsWith(description.replace(/…$/, '')) ? body : `${description}\n${body}`;
  const title = name.split(/[\s_-]+/).filter((word) => /^\p{L}+$/u.test(word));
  return shorten(title.length > 0 ? `${title.join(' ')}: ${said}` : said, TEXT_LIMIT_CHARS);
}
