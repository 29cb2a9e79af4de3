import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export function percentile(samples, share) {
  return samples.toSorted((a, b) => a - b)[Math.min(samples.length - 1, Math.floor(samples.length * share))];
}

/** How many milliseconds some work takes. */
export async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export const ms = (value) => `${value.toFixed(value < 10 ? 2 : 0)} ms`;
export const verdict = (met) => (met ? 'met' : 'NOT MET');

export async function inScratch(work) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'waymark-bench-')));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
