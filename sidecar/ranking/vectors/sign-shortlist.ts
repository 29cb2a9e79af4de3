/** A query's dimensions below this share of the typical size are left out, since their signs are mostly noise. */
const WEAK_SHARE = 0.6;

/**
 * The positions of the vectors whose signs agree best with a unit query's: `wanted` of them, and any that tie with the
 * last. `signs` holds a bit for each dimension, set where it is negative, in whole words for each vector.
 */
export function shortlist(query: Float32Array, signs: Int32Array, count: number, wanted: number): number[] {
  const words = Math.ceil(query.length / 32);
  const [negative, strong] = [new Int32Array(words), new Int32Array(words)];
  const weak = WEAK_SHARE / Math.sqrt(query.length);
  query.forEach((value, at) => {
    negative[at >>> 5] = (negative[at >>> 5] ?? 0) | (Number(value < 0) << (at & 31));
    strong[at >>> 5] = (strong[at >>> 5] ?? 0) | (Number(Math.abs(value) > weak) << (at & 31));
  });

  const distances = new Uint16Array(count);
  const tally = new Uint32Array(query.length + 1);
  measure(signs, negative, strong, distances, tally);
  let farthest = 0;
  for (let within = tally[0] ?? 0; within < wanted && farthest < query.length;) within += tally[++farthest] ?? 0;
  const near: number[] = [];
  for (let at = 0; at < count; at++) if ((distances[at] ?? 0) <= farthest) near.push(at);
  return near;
}

/** The hot loop: counts each vector's disagreeing bits, and how many vectors have each count. */
function measure(
  signs: Int32Array,
  negative: Int32Array,
  strong: Int32Array,
  distances: Uint16Array,
  tally: Uint32Array,
) {
  const words = negative.length;
  for (let slot = 0, at = 0; slot < distances.length; slot++) {
    let distance = 0;
    for (let word = 0; word < words; word++, at++) {
      let bits = ((signs[at] ?? 0) ^ (negative[word] ?? 0)) & (strong[word] ?? 0);
      bits = (bits - ((bits >>> 1) & 0x55555555)) | 0;
      bits = (bits & 0x33333333) + ((bits >>> 2) & 0x33333333);
      distance += Math.imul((bits + (bits >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
    }
    distances[slot] = distance;
    tally[distance] = (tally[distance] ?? 0) + 1;
  }
}
