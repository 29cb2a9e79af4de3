/** Reads what a client sends as input: a file's path, or bytes such as its standard input. */
import type { FileInput } from '../protocol/notes';
import { decodeText } from '../text/decode';
import { byteChunks, displayName, type ByteSource } from '../transcripts/byte-source';
import { requireAbsolute } from './targets';
import { giveWay } from '../system/time-slices';

export function byteSourceOf(input: FileInput): ByteSource {
  return 'path' in input
    ? { path: requireAbsolute(input.path) }
    : { bytes: Buffer.from(input.base64, 'base64'), name: input.name };
}

/** What to call the input in the middle of a sentence. */
export function inputName(input: FileInput): string {
  return 'path' in input ? input.path : input.name === '-' ? 'standard input' : input.name;
}

/** The whole input as text. Rejects with `bad-input` if it is not valid text. */
export async function readInputText(input: FileInput): Promise<string> {
  const source = byteSourceOf(input);
  const chunks: Buffer[] = [];
  for await (const chunk of byteChunks(source)) chunks.push(chunk);
  const bytes = Buffer.concat(chunks);
  await giveWay();
  return decodeText(bytes, displayName(source));
}
