import { execFile } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { transcriptsUnder } from '../../sidecar/transcripts/discovery';
import { dataPath } from '../support/data';

const HISTORY_BYTES = 1e9;
const MAX_RATIO = 1.5;
const MAX_RSS_MB = 300;

/**
 * The program that is measured. It runs in a process of its own, so that peak memory is the reader's alone, and goes
 * back and forth between the two ways, file by file, so that a busy machine slows both alike.
 */
const PROGRAM = `
  import { readFileSync } from 'node:fs';
  import { transcriptsUnder } from './sidecar/transcripts/discovery';
  import { readTranscript } from './sidecar/transcripts/read';

  async function main() {
    const totals = { parseMs: 0, readMs: 0, messages: 0 };
    for (const path of transcriptsUnder(process.argv[2])) {
      const start = performance.now();
      for (const line of readFileSync(path, 'utf8').split('\\n')) if (line.trim()) JSON.parse(line);
      const middle = performance.now();
      totals.messages += (await readTranscript({ path })).transcript?.messages.length ?? 0;
      totals.parseMs += middle - start;
      totals.readMs += performance.now() - middle;
    }
    console.log(JSON.stringify({ ...totals, rssMb: process.resourceUsage().maxRSS / 1024 }));
  }
  main();
`;

/** Copies the public JSON Lines transcripts of every agent until there is a gigabyte of them. */
function writeHistory(folder: string) {
  const originals = transcriptsUnder(dataPath('transcripts')).filter((path) => path.endsWith('.jsonl'));
  let bytes = 0;
  let files = 0;
  mkdirSync(folder);
  while (bytes < HISTORY_BYTES) {
    const original = originals[files % originals.length];
    copyFileSync(original, join(folder, `${files++}-${basename(original)}`));
    bytes += statSync(original).size;
  }
  return { bytes, files };
}

/** Reading a large history, against a bare `JSON.parse` of each of its lines. Run from the project's root. */
export async function reading(): Promise<void> {
  const scratch = mkdtempSync(join(tmpdir(), 'waymark-bench-'));
  try {
    const history = join(scratch, 'history');
    const program = join(scratch, 'read.cjs');
    const { bytes, files } = writeHistory(history);
    const { build } = createRequire(join(process.cwd(), 'package.json'))('esbuild');
    await build({
      stdin: { contents: PROGRAM, resolveDir: process.cwd() },
      bundle: true,
      platform: 'node',
      outfile: program,
    });
    const { stdout } = await promisify(execFile)(process.execPath, [program, history]);
    const { parseMs, readMs, messages, rssMb } = JSON.parse(stdout);
    const row = (measured: string, target = '', met = '') => ({ measured, target, met });
    const yesIf = (holds: boolean) => (holds ? 'yes' : 'NO');
    const ratio = readMs / parseMs;
    console.log(`Reading ${(bytes / 1e9).toFixed(2)} GB in ${files} files, which hold ${messages} messages`);
    console.table({
      'bare JSON.parse': row(`${(parseMs / 1000).toFixed(1)} s`),
      readTranscript: row(`${(readMs / 1000).toFixed(1)} s`),
      ratio: row(ratio.toFixed(2), `at most ${MAX_RATIO}`, yesIf(ratio <= MAX_RATIO)),
      'peak RSS': row(`${Math.round(rssMb)} MB`, `under ${MAX_RSS_MB} MB`, yesIf(rssMb < MAX_RSS_MB)),
    });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
