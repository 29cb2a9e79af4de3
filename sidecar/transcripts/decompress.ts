import { Decompress } from 'fzstd';
import { WaymarkError } from '../protocol/errors';

const ZSTD_MAGIC = Buffer.from([0x28, 0xb5, 0x2f, 0xfd]);
/** A few bytes can stand for a whole block, so input goes in by small slices to bound what comes out at once. */
const SLICE_BYTES = 2048;

/** Expands chunks that are compressed with Zstandard, and passes any others through. `name` is for the error. */
export async function* decompressed(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  name: string,
): AsyncGenerator<Buffer> {
  const blocks: Buffer[] = [];
  const stream = new Decompress((block) => void blocks.push(Buffer.from(block)));
  function expand(bytes: Buffer, last = false): Buffer[] {
    try {
      stream.push(bytes, last);
    } catch {
      throw new WaymarkError('bad-input', `${name} is compressed with Zstandard, and is damaged or cut short.`);
    }
    return blocks.splice(0).filter((block) => block.length > 0);
  }

  let compressed: boolean | undefined;
  for await (const chunk of chunks) {
    compressed ??= chunk.subarray(0, ZSTD_MAGIC.length).equals(ZSTD_MAGIC);
    if (!compressed) yield chunk;
    else for (let at = 0; at < chunk.length; at += SLICE_BYTES) yield* expand(chunk.subarray(at, at + SLICE_BYTES));
  }
  if (compressed) yield* expand(Buffer.alloc(0), true);
}
