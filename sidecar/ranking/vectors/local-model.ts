import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { WaymarkError } from '../../protocol/errors';
import type { EmbeddingModel } from './embedder';
import { readModelFolder } from './model-folder';
import type { ModelFiles, WorkerReply, WorkerRequest } from './worker-messages';

const NOTES_PER_CALL = 16;

/** The model's thread. It starts on first use, and again if it has died. */
class ModelThread {
  private worker?: Worker;
  private readonly waiting = new Map<number, (vector?: Float32Array) => void>();
  private lastId = 0;

  constructor(private readonly files: ModelFiles) {}

  /** Undefined when the model cannot be run. */
  embed(text: string): Promise<Float32Array | undefined> {
    const request: WorkerRequest = { id: ++this.lastId, text };
    return new Promise<Float32Array | undefined>((settle) => {
      this.waiting.set(request.id, settle);
      (this.worker ??= this.start()).postMessage(request);
    }).finally(() => this.waiting.delete(request.id));
  }

  close(): void {
    void this.worker?.terminate();
  }

  private start(): Worker {
    return new Worker(join(__dirname, 'embedder.mjs'), { workerData: this.files })
      .on('message', ({ id, vector }: WorkerReply) => this.waiting.get(id)?.(vector))
      .on('error', () => undefined)
      .on('exit', () => {
        this.worker = undefined;
        for (const settle of this.waiting.values()) settle();
      });
  }
}

/** Runs the model in a folder on WASM, off the main thread. */
export async function openLocalModel(folder: string): Promise<EmbeddingModel> {
  const { files, identity } = await readModelFolder(folder);
  const thread = new ModelThread(files);
  const broken = `The model in ${folder} does not run as a text embedder. Its files may be damaged, or of another kind of model.`;
  return {
    identity,
    textsPerCall: NOTES_PER_CALL,
    /** One at a time, so that a query never waits behind more than one note. */
    async embed(texts, { signal }) {
      const vectors: Float32Array[] = [];
      for (const text of texts) {
        signal.throwIfAborted();
        const vector = await thread.embed(text);
        if (!vector?.length || !vector.every(Number.isFinite))
          throw new WaymarkError('bad-input', broken, { action: 'use-local-embedder' });
        vectors.push(vector);
      }
      return vectors;
    },
    close: () => thread.close(),
  };
}
