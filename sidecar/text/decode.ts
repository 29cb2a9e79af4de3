import { WaymarkError } from '../protocol/errors';

/**
 * Returns a function that turns a file's bytes into text, chunk by chunk. The file is UTF-8 unless a byte-order mark
 * says UTF-16. `more` says that the chunk may end in the middle of a character. `name` names the file in an error.
 */
export function textDecoder(name: string): (bytes: Uint8Array, more?: boolean) => string {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  return (bytes, more = false) => {
    decoder ??= new TextDecoder(markedEncoding(bytes), { fatal: true });
    try {
      return decoder.decode(bytes, { stream: more });
    } catch {
      const cause = `${name} is not valid ${decoder.encoding.toUpperCase()} text.`;
      throw new WaymarkError(
        'bad-input',
        `${cause} It may be in another encoding, such as Windows-1252. Save it as UTF-8.`,
      );
    }
  };
}

/** A whole file as text. */
export function decodeText(bytes: Uint8Array, name: string): string {
  return textDecoder(name)(bytes);
}

function markedEncoding([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  return first === 0xfe && second === 0xff ? 'utf-16be' : 'utf-8';
}
