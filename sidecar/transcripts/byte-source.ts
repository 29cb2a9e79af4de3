import { createReadStream, statSync } from 'node:fs';
import { WaymarkError } from '../protocol/errors';
import { textDecoder } from '../text/decode';
import { decompressed } from './decompress';
import { withoutTornCharacters } from './torn-lines';

/** A file, or bytes that a client sent. The name `-` stands for standard input. */
export type ByteSource = { path: string } | { bytes: Buffer; name: string };

/** Small enough that parsing one chunk does not delay a recall, and that a peek at a file reads little of it. */
const CHUNK_BYTES = 128 * 1024;

/** What to call the source at the start of a message. */
export function displayName(source: ByteSource): string {
  return 'path' in source ? source.path : source.name === '-' ? 'Standard input' : source.name;
}

/**
 * The source's text, in chunks, decompressed if need be. Rejects with `bad-input` if it is not valid text. An incomplete character at the very
 * end is left out and is no error, because the agent may still be writing the file.
 */
export async function* textChunks(source: ByteSource, signal?: AbortSignal): AsyncGenerator<string> {
  const decode = textDecoder(displayName(source));
  for await (const chunk of withoutTornCharacters(decompressed(byteChunks(source), displayName(source)))) {
    signal?.throwIfAborted();
    yield decode(chunk, true);
  }
}

export function byteChunks(source: ByteSource): AsyncIterable<Buffer> | Iterable<Buffer> {
  if ('bytes' in source) return bufferChunks(source.bytes);
  // A pipe can be read only once, and opening one that has no writer would block for ever.
  if (!statSync(source.path).isFile())
    throw new WaymarkError('file-error', `${source.path} is not an ordinary file. Name a file.`);
  return createReadStream(source.path, { highWaterMark: CHUNK_BYTES });
}

function* bufferChunks(bytes: Buffer): Generator<Buffer> {
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
    yield bytes.subarray(start, start + CHUNK_BYTES);
  }
}
