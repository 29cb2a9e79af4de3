import type { IncomingHttpHeaders } from 'node:http';
import type { Transform } from 'node:stream';
import { text as textOf } from 'node:stream/consumers';
import { StringDecoder } from 'node:string_decoder';
import * as zlib from 'node:zlib';
import { isFields, parseJson, type Fields } from '../../transcripts/json';
import type { Reply, Wire } from './wire';

/** Reading stops at a body, or one event, that is longer. The client still gets all of it. */
const LONGEST_CHARS = 64 * 1024 * 1024;
const LINE_END = /\r\n|\r|\n/;

/** Node has the last of these from version 22. */
const { createZstdDecompress } = zlib as { createZstdDecompress?: () => Transform };
const DECOMPRESSORS = new Map<string, (() => Transform) | undefined>([
  ['gzip', () => zlib.createUnzip({ finishFlush: zlib.constants.Z_SYNC_FLUSH })],
  ['deflate', () => zlib.createUnzip({ finishFlush: zlib.constants.Z_SYNC_FLUSH })],
  ['br', () => zlib.createBrotliDecompress({ finishFlush: zlib.constants.BROTLI_OPERATION_FLUSH })],
  ['zstd', createZstdDecompress],
]);

const decompressorOf = (headers: IncomingHttpHeaders) =>
  DECOMPRESSORS.get(headers['content-encoding']?.toLowerCase() ?? '')?.();

/** The text of a whole body. */
export async function decoded(headers: IncomingHttpHeaders, body: Buffer): Promise<string> {
  const decompressor = decompressorOf(headers);
  return decompressor ? textOf(decompressor.end(body)) : body.toString();
}

/**
 * Reads a copy of a reply as it passes, in whatever pieces. `onEnd` is called once: at the protocol's last event, since
 * a client may hang up or ask again at once, or else when the bytes end. The state is then `done` or `failed`.
 */
export class ReplyReader {
  private readonly reply: Reply = { text: '', calls: [], usedTools: false, cutOff: false, state: 'open' };
  private readonly take: (event: Fields) => void;
  private readonly decoder = new StringDecoder();
  private readonly decompressor?: Transform;
  /** Told by the first character, since some servers stream under the wrong content type. */
  private form?: 'body' | 'events';
  private pending = '';
  private data: string[] = [];
  private afterReturn = false;
  private whole = false;
  private ended = false;

  constructor(
    wire: Wire,
    headers: IncomingHttpHeaders,
    private readonly onEnd: (reply: Reply) => void,
  ) {
    this.take = wire.reader(this.reply);
    this.decompressor = decompressorOf(headers)
      ?.on('data', (bytes: Buffer) => this.read(bytes))
      .on('end', () => this.readLast())
      .on('error', () => this.settle('failed'));
  }

  write(bytes: Buffer): void {
    if (this.ended) return;
    if (this.decompressor) this.decompressor.write(bytes);
    else this.read(bytes);
  }

  /** `whole` is false when either side broke the connection. */
  end(whole: boolean): void {
    this.whole = whole;
    if (this.decompressor) this.decompressor.end();
    else this.readLast();
  }

  private read(bytes: Buffer): void {
    let text = this.decoder.write(bytes);
    if (!this.form) text = text.trimStart();
    if (text === '' || this.ended) return;
    this.form ??= text.startsWith('{') ? 'body' : 'events';
    if (this.form === 'body') this.pending += text;
    else {
      const [first = '', ...more] = (this.afterReturn ? text.replace(/^\n/, '') : text).split(LINE_END);
      this.afterReturn = text.endsWith('\r');
      this.pending += first;
      for (const next of more) {
        this.line(this.pending);
        this.pending = next;
      }
    }
    if (this.pending.length > LONGEST_CHARS) this.settle('failed');
  }

  private readLast(): void {
    if (this.whole && this.form === 'body') this.event(this.pending);
    else if (this.whole) for (const line of [this.pending, '']) this.line(line);
    this.settle(this.whole && this.reply.state === 'stopped' ? 'done' : 'failed');
  }

  private line(line: string): void {
    if (line.startsWith('data:')) this.data.push(line.slice('data:'.length));
    else if (line === '' && this.data.length > 0) this.event(this.data.splice(0).join('\n').trim());
  }

  private event(data: string): void {
    if (this.ended || data === '') return;
    const { reply } = this;
    const event = parseJson(data);
    if (data === '[DONE]') reply.state = 'done';
    else if (!isFields(event) || event.error || event.type === 'error') reply.state = 'failed';
    else this.take(event);
    if (reply.state === 'done' || reply.state === 'failed') this.settle(reply.state);
  }

  private settle(state: 'done' | 'failed'): void {
    if (this.ended) return;
    this.ended = true;
    this.decompressor?.destroy();
    this.onEnd({ ...this.reply, state });
  }
}
