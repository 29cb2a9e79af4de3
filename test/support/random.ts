import { onTestFailed } from 'vitest';

/** Numbers from 0 to 1. A failed test prints its seed, and WAYMARK_SEED plays it again. */
export function seededRandom() {
  const seed = Number(process.env.WAYMARK_SEED ?? 1);
  onTestFailed(() => console.error(`WAYMARK_SEED=${seed}`));
  let state = seed;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}
