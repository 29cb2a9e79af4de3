/** The worker thread that runs a local embedding model. */
import { parentPort, workerData } from 'node:worker_threads';
import { Tokenizer } from '@huggingface/tokenizers';
import { env, InferenceSession, Tensor } from 'onnxruntime-web';
import * as z from 'zod';
import type { ModelFiles, WorkerReply, WorkerRequest } from './worker-messages';

/** Small models are not trained on longer texts, and time grows faster than length. */
const MAX_TOKENS = 192;

const JsonObject = z.looseObject({});
const files = workerData as ModelFiles;

env.logLevel = 'fatal';
env.wasm.numThreads = 1;
const tokenizer = new Tokenizer(
  JsonObject.parse(JSON.parse(files.tokenizer)),
  JsonObject.parse(JSON.parse(files.tokenizerConfig)),
);
const session = await InferenceSession.create(files.weights);

/** One text per run, since a quantised model's output depends on the rest of its batch. */
async function embed(text: string): Promise<Float32Array | undefined> {
  const { ids } = tokenizer.encode(text);
  // Truncate, but keep the end-of-text token.
  if (ids.length > MAX_TOKENS) ids.splice(MAX_TOKENS - 1, ids.length - MAX_TOKENS);
  const valuesOf = (name: string) => (name === 'input_ids' ? ids : ids.map(() => Number(name === 'attention_mask')));
  const inputs = session.inputNames.map(
    (name) => [name, new Tensor('int64', BigInt64Array.from(valuesOf(name), BigInt), [1, ids.length])] as const,
  );
  const outputs = await session.run(Object.fromEntries(inputs));
  const output = outputs.sentence_embedding ?? outputs.last_hidden_state ?? outputs.token_embeddings;
  if (!(output?.data instanceof Float32Array)) return undefined;

  const vector = new Float32Array(output.dims.at(-1) ?? 0);
  const tokens = files.firstToken ? output.data.subarray(0, vector.length) : output.data;
  tokens.forEach((value, at) => (vector[at % vector.length] = (vector[at % vector.length] ?? 0) + value));
  return vector;
}

let queue = Promise.resolve();
parentPort?.on('message', ({ id, text }: WorkerRequest) => {
  queue = queue.then(async () => {
    const reply: WorkerReply = { id, vector: await embed(text).catch(() => undefined) };
    parentPort?.postMessage(reply);
  });
});
