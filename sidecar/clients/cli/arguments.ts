import { createReadStream, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { InvalidArgumentError } from 'commander';
import { WaymarkError } from '../../protocol/errors';
import { LIMITS, MB } from '../../protocol/limits';
import type { Input } from '../../protocol/notes';
import { decodeText } from '../../text/decode';

export function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number.isSafeInteger(Number(text))) return Number(text);
    throw new InvalidArgumentError(`Give a whole number, ${least} or more.`);
  };
}

/** Takes "0.5" and "$0.5". A comma could be a decimal point or a separator, so it is refused. */
export function amount(text: string): number {
  const digits = /^\$?((?:\d+\.?\d*|\.\d+)(?:e-?\d+)?)$/i.exec(text.trim())?.[1];
  if (digits !== undefined && Number.isFinite(Number(digits))) return Number(digits);
  throw new InvalidArgumentError('Give a number, 0 or more, with a point for decimals.');
}

/** The text of a file, or of standard input for "-". */
export async function readText(file: string): Promise<string> {
  return decodeText(await readBytes(file), file === '-' ? 'Standard input' : file);
}

async function readBytes(file: string): Promise<Buffer> {
  const stream: AsyncIterable<Buffer> = file === '-' ? process.stdin : createReadStream(file);
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes <= LIMITS.pipedMb * MB) continue;
    const fix = isStream(file) ? 'Save it to a file, and name the file.' : 'Split it.';
    throw new WaymarkError('bad-input', `The input is over ${LIMITS.pipedMb} MB. ${fix}`);
  }
  return Buffer.concat(chunks);
}

/** Standard input and pipes exist only in this process, and can be read only once. */
export function isStream(file: string): boolean {
  if (file === '-' || /^\/(dev\/(stdin|fd\/)|proc\/self\/)/.test(resolve(file))) return true;
  const stat = statSync(file, { throwIfNoEntry: false });
  return stat !== undefined && !stat.isFile() && !stat.isDirectory();
}

/** The sidecar reads files and folders itself. */
export async function inputFrom(file: string): Promise<Input> {
  if (!isStream(file)) return { path: resolve(file) };
  return { base64: (await readBytes(file === '/dev/stdin' ? '-' : file)).toString('base64'), name: '-' };
}
