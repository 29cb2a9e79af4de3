import { sha256 } from '../../system/ids';
import { dot, unit } from './arithmetic';

export interface EmbedCall {
  /** The project that any cost is billed to. */
  project: string;
  /** False when a user's command is waiting for it. */
  automatic: boolean;
  signal: AbortSignal;
}

/** A model that turns texts into vectors, wherever it runs. */
export interface EmbeddingModel {
  /** Differs between any two models whose vectors are not comparable. */
  identity: string;
  textsPerCall: number;
  /** Gives a vector for each text, in order. Rejects with a `WaymarkError`. */
  embed(texts: readonly string[], call: EmbedCall): Promise<Float32Array[]>;
  close(): void;
}

/** A model that has been tested and calibrated. */
export interface Embedder {
  model: EmbeddingModel;
  /** The key that its vectors are stored under. */
  id: string;
  dimensions: number;
  /** Its cosine for two unrelated texts, which is near 0 for some models and 0.8 for others. */
  unrelated: number;
}

const UNRELATED_TEXTS = [
  'The build fails when the cache is empty.',
  'Which font does the heading use?',
  'Invoices are sent on the first of the month.',
  'Rename the branch before you merge it.',
  'The sensor reports humidity twice a second.',
];

/** Tests a model on fixed sentences, to learn its dimensions and its cosine for unrelated texts. */
export async function calibrate(model: EmbeddingModel, call: EmbedCall): Promise<Embedder> {
  const vectors = (await model.embed(UNRELATED_TEXTS, call)).map(unit);
  const cosines = vectors.flatMap((one, at) => vectors.slice(0, at).map((other) => dot(one, other)));
  const dimensions = vectors[0]?.length ?? 0;
  return {
    model,
    id: sha256(`${model.identity} ${dimensions}`).slice(0, 16),
    dimensions,
    unrelated: Math.min(0.95, cosines.reduce((sum, cosine) => sum + cosine, 0) / cosines.length),
  };
}
