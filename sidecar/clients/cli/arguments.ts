import { createReadStream, existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { InvalidArgumentError } from 'commander';
import { WaymarkError } from '../../protocol/errors';
import { LIMITS, MB } from '../../protocol/limits';
import type { FileInput } from '../../protocol/notes';
import { parseAmount } from '../../text/amounts';
import { decodeText } from '../../text/decode';

/** Returns a Commander parser for integers of at least `minimum`. */
export function wholeNumber(minimum: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= minimum && Number.isSafeInteger(Number(text))) return Number(text);
    throw new InvalidArgumentError(`Give a whole number, ${minimum} or more.`);
  };
}

export function amount(text: string): number {
  const parsed = parseAmount(text);
  if (parsed !== undefined) return parsed;
  throw new InvalidArgumentError('Give a number, 0 or more, with a point for decimals.');
}

/** Lets a parser take "none" too. */
export const orNone = (parse: (text: string) => number) => (text: string) => (text === 'none' ? text : parse(text));

export type NumberOrNone = number | 'none';

export const noneToNull = (value?: NumberOrNone) => (value === 'none' ? null : value);

/** A Commander parser for a repeatable path option. */
export const collectPaths = (path: string, paths: string[] = []) => [...paths, resolve(path)];

/** A conversation is named by its id or by its transcript's path, which the sidecar needs to be absolute. */
export function conversationName(argument: string): string {
  return existsSync(argument) ? resolve(argument) : argument;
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
    const advice = isStream(file) ? 'Save it to a file, and name the file.' : 'Split it.';
    throw new WaymarkError('bad-input', `The input is over ${LIMITS.pipedMb} MB. ${advice}`);
  }
  return Buffer.concat(chunks);
}

/** Whether `file` is standard input, a pipe or a device. The sidecar cannot open those by path. */
export function isStream(file: string): boolean {
  if (file === '-' || /^\/(dev\/(stdin|fd\/)|proc\/self\/)/.test(resolve(file))) return true;
  const stat = statSync(file, { throwIfNoEntry: false });
  return stat !== undefined && !stat.isFile() && !stat.isDirectory();
}

/** Describes an input to the sidecar: a path for it to read itself, or the contents of a stream. */
export async function toSidecarInput(file: string): Promise<FileInput> {
  if (!isStream(file)) return { path: resolve(file) };
  return { base64: (await readBytes(file === '/dev/stdin' ? '-' : file)).toString('base64'), name: '-' };
}
