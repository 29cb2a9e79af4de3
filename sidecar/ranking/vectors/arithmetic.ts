/** The mean is taken as if there were this many more zero vectors, so that centring a few does not cancel them out. */
const MEAN_DAMPING = 10;

export function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += (a[at] ?? 0) * (b[at] ?? 0);
  return sum;
}

export function unit(vector: Float32Array): Float32Array {
  const length = Math.sqrt(dot(vector, vector)) || 1;
  const scaled = new Float32Array(vector.length);
  for (let at = 0; at < scaled.length; at++) scaled[at] = (vector[at] ?? 0) / length;
  return scaled;
}

/** One byte for each dimension. Only the direction is kept, which is all that a cosine needs. */
export function quantise(vector: Float32Array): Int8Array {
  const largest = vector.reduce((most, value) => Math.max(most, Math.abs(value)), Number.MIN_VALUE);
  return Int8Array.from(vector, (value) => Math.round((value / largest) * 127));
}

/**
 * Each unit vector's cosine with the query, after the vectors' mean is subtracted from both. The notes of one project
 * share a topic, and what remains tells them apart.
 */
export function centredCosines(query: Float32Array, vectors: readonly Float32Array[]): number[] {
  const mean = new Float32Array(query.length);
  const share = 1 / (vectors.length + MEAN_DAMPING);
  for (const vector of vectors) {
    for (let at = 0; at < mean.length; at++) mean[at] = (mean[at] ?? 0) + (vector[at] ?? 0) * share;
  }
  const centred = unit(query.map((value, at) => value - (mean[at] ?? 0)));
  const [offset, meanSquared] = [dot(centred, mean), dot(mean, mean)];
  return vectors.map((vector) => (dot(centred, vector) - offset) / Math.sqrt(1 - 2 * dot(vector, mean) + meanSquared));
}
