export const MAX_LINE_MB = 64;
export const MAX_LINE_BYTES = MAX_LINE_MB * 1024 * 1024;

export interface Line {
  /** Counts from 1. */
  number: number;
  /** Trimmed. Absent for a line over the limit. */
  text?: string;
  /** False for a last line that no line break follows. */
  terminated: boolean;
}

/** Yields the non-blank lines of each chunk. A line over the limit is discarded as it arrives, to bound memory. */
export async function* splitLines(chunks: AsyncIterable<string>): AsyncGenerator<Line[]> {
  let partial = '';
  let partialBytes = 0;
  let number = 0;
  let separator = '\n';

  function endLine(tail: string, terminated: boolean, lines: Line[]) {
    number++;
    // One byte is allowed for the CR of a CRLF.
    if (partialBytes > 0 && partialBytes + Buffer.byteLength(tail) > MAX_LINE_BYTES + 1)
      lines.push({ number, terminated });
    else {
      const text = (partial + tail).trim();
      if (text) lines.push({ number, text, terminated });
    }
    partial = '';
    partialBytes = 0;
  }

  for await (const chunk of chunks) {
    // JSON escapes a CR inside a string, so a CR with no LF must be the file's line separator.
    if (number === 0 && !chunk.includes('\n') && chunk.slice(0, -1).includes('\r')) separator = '\r';
    const pieces = chunk.split(separator);
    const rest = pieces.pop() ?? '';
    const lines: Line[] = [];
    for (const piece of pieces) endLine(piece, true, lines);
    partialBytes += Buffer.byteLength(rest);
    partial = partialBytes > MAX_LINE_BYTES + 1 ? '' : partial + rest;
    yield lines;
  }
  const last: Line[] = [];
  endLine('', false, last);
  yield last;
}
