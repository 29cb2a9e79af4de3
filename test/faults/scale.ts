/** `WAYMARK_FAULTS=short` is the form that CI runs. */
export const SHORT = process.env.WAYMARK_FAULTS === 'short';
export const times = (full, short) => (SHORT ? short : full);
export const HOUR_MS = 3_600_000;

/** Options for fast-check. The short form is seeded, so that CI repeats itself. */
export const runs = (full, short) => ({
  numRuns: times(full, short),
  seed: process.env.WAYMARK_SEED ? Number(process.env.WAYMARK_SEED) : SHORT ? 1 : Date.now(),
});
