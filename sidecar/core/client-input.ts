/** Reads what a client sends as input: a file's path, or bytes such as its standard input. */
import type { Input } from '../protocol/notes';
import { decodeText } from '../text/decode';
import { byteChunks, displayName, type ByteSource } from '../transcripts/byte-source';
import { absolute } from './targets';

export function inputOf(input: Input): ByteSource {
  return 'path' in input
    ? { path: absolute(input.path) }
    : { bytes: Buffer.from(input.base64, 'base64'), name: input.name };
}

/** What to call the input in the middle of a sentence. */
export function nameOf(input: Input): string {
  return 'path' in input ? input.path : input.name === '-' ? 'standard input' : input.name;
}

/** The whole input as text. Rejects with `bad-input` if it is not valid text. */
export async function textOf(input: Input): Promise<string> {
  const source = inputOf(input);
  const chunks: Buffer[] = [];
  for await (const chunk of byteChunks(source)) chunks.push(chunk);
  return decodeText(Buffer.concat(chunks), displayName(source));
}
