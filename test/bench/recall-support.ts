import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sandboxIn } from '../support/sandbox';

export function readLines(path: string) {
  const lines = readFileSync(path, 'utf8').split('\n');
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

export const jsonLines = (rows: unknown[]) => rows.map((row) => JSON.stringify(row)).join('\n');

/** Prints one figure, and its target if it has one. */
export function report(measure: string, figure: string, target?: { text: string; met: boolean }) {
  const verdict = target ? `${target.met ? 'met' : 'MISSED'}: ${target.text}` : '';
  console.log(`${measure.padEnd(72)} ${figure.padStart(12)}  ${verdict}`.trimEnd());
}

export function percentile(values: number[], share: number) {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
}

/** Runs `work` with the built command line in a home of its own. */
export async function inSandbox(work) {
  const box = sandboxIn(mkdtempSync(join(tmpdir(), 'waymark-bench-')));
  /** Runs `search` or `inject` on each query. */
  const ask = async (args: string[], queries: string[]) =>
    (await box.data([...args, '--queries', '-'], { input: jsonLines(queries.map((query) => ({ query }))) })).results;
  try {
    return await work({ ...box, ask });
  } finally {
    await box.stop();
    rmSync(box.root, { recursive: true, force: true });
  }
}
