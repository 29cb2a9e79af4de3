import { isAscii } from 'node:buffer';

export const MAX_LINE_MB = 64;
export const MAX_LINE_BYTES = MAX_LINE_MB * 1024 * 1024;

export interface Line {
  /** Counts from 1. */
  number: number;
  /** Without surrounding white space. Absent for a line over the limit. */
  text?: string;
  /** False for a last line that no line break follows. */
  ended: boolean;
}

const LF = 0x0a;
const CR = 0x0d;

/** The lines that are not blank, a chunk's worth at a time. A line over the limit is let go as it arrives. */
export async function* linesOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<Line[]> {
  let held: Buffer[] = [];
  let heldBytes = 0;
  let number = 0;
  let lineEnd = LF;

  function close(tail: Buffer, ended: boolean, lines: Line[]) {
    number++;
    const bytes = heldBytes + tail.length;
    if (bytes > MAX_LINE_BYTES + 1) lines.push({ number, ended });
    else {
      const line = heldBytes ? Buffer.concat([...held, tail], bytes) : tail;
      // Decoding UTF-8 costs as much as parsing, and most lines have no need of it.
      const text = line.toString(isAscii(line) ? 'latin1' : 'utf8').trim();
      if (text) lines.push({ number, text, ended });
    }
    held = [];
    heldBytes = 0;
  }

  for await (const chunk of chunks) {
    const lines: Line[] = [];
    // JSON escapes a carriage return within text, so one that comes with no line feed ends a line.
    if (number === 0 && !chunk.includes(LF) && chunk.subarray(0, -1).includes(CR)) lineEnd = CR;
    let start = 0;
    for (let end = chunk.indexOf(lineEnd); end >= 0; end = chunk.indexOf(lineEnd, start)) {
      close(chunk.subarray(start, end), true, lines);
      start = end + 1;
    }
    heldBytes += chunk.length - start;
    if (heldBytes > MAX_LINE_BYTES + 1) held = [];
    else if (start < chunk.length) held.push(Buffer.from(chunk.subarray(start)));
    yield lines;
  }
  const last: Line[] = [];
  close(Buffer.alloc(0), false, last);
  yield last;
}
