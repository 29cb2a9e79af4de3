import { closeSync, openSync, read, statSync } from 'node:fs';
import { promisify } from 'node:util';
import { WaymarkError } from '../protocol/errors';

/** A file, or bytes that a client handed over with a name for them. */
export type Input = { path: string } | { bytes: Buffer; name: string };

/** Small enough that working through one does not hold up a recall. */
const CHUNK_BYTES = 512 * 1024;
const FIRST_CHUNK_BYTES = 64 * 1024;

const readAsync = promisify(read);

const UTF8_MARK = Buffer.from([0xef, 0xbb, 0xbf]);

/** The input as UTF-8 with no byte-order mark, in chunks. A chunk is valid until the next is asked for. */
export async function* utf8Chunks(input: Input, signal?: AbortSignal): AsyncGenerator<Buffer> {
  let convert: ((chunk: Buffer) => Buffer) | undefined;
  for await (let chunk of 'path' in input ? fileChunks(input.path) : bufferChunks(input.bytes)) {
    signal?.throwIfAborted();
    if (!convert) {
      convert = converterFor(chunk);
      if (chunk.subarray(0, 3).equals(UTF8_MARK)) chunk = chunk.subarray(3);
    }
    yield convert(chunk);
  }
}

/** JSON opens with ASCII, so UTF-16 shows by its zero bytes even without a mark. */
function converterFor([a, b, c, d]: Buffer): (chunk: Buffer) => Buffer {
  const little = (a === 0xff && b === 0xfe) || (a !== 0 && b === 0 && c !== 0 && d === 0);
  const big = (a === 0xfe && b === 0xff) || (a === 0 && b !== 0 && c === 0 && d !== 0);
  if (!little && !big) return (chunk) => chunk;
  const decoder = new TextDecoder(little ? 'utf-16le' : 'utf-16be');
  return (chunk) => Buffer.from(decoder.decode(chunk, { stream: true }));
}

/**
 * Reads into one buffer while the caller works through the other. The first chunk is small, for a caller that peeks.
 * Only reading waits for another thread, since each such wait costs as much as parsing a small file.
 */
async function* fileChunks(path: string): AsyncGenerator<Buffer> {
  let unreadBytes = sizeOfOrdinary(path);
  const file = openSync(path, 'r');
  function readInto(buffer: Buffer<ArrayBuffer>) {
    const result = readAsync(file, buffer, 0, buffer.length, null);
    // A failure is thrown by the next turn of the loop, if there is one.
    result.catch(() => undefined);
    return result;
  }
  let spare: Buffer<ArrayBuffer> | undefined;
  let reading: ReturnType<typeof readInto> | undefined = readInto(Buffer.allocUnsafe(FIRST_CHUNK_BYTES));
  try {
    while (reading) {
      const { buffer, bytesRead }: Awaited<typeof reading> = await reading;
      if (bytesRead === 0) return;
      unreadBytes -= bytesRead;
      const ended: boolean = bytesRead < buffer.length && unreadBytes <= 0;
      reading = ended ? undefined : readInto(spare ?? Buffer.allocUnsafe(CHUNK_BYTES));
      yield buffer.subarray(0, bytesRead);
      spare = buffer.length === CHUNK_BYTES ? buffer : undefined;
    }
  } finally {
    await reading?.catch(() => undefined);
    closeSync(file);
  }
}

function* bufferChunks(bytes: Buffer): Generator<Buffer> {
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
    yield bytes.subarray(start, start + CHUNK_BYTES);
  }
}

/** A pipe can be read only once, and opening one that has no writer would wait for ever. */
function sizeOfOrdinary(path: string): number {
  const stat = statSync(path);
  if (stat.isFile()) return stat.size;
  throw new WaymarkError('file-error', `${path} is not an ordinary file. Name a file.`);
}
