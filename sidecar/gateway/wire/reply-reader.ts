import type { IncomingHttpHeaders } from 'node:http';
import type { Transform } from 'node:stream';
import { text as textOf } from 'node:stream/consumers';
import { StringDecoder } from 'node:string_decoder';
import * as zlib from 'node:zlib';
import { createParser } from 'eventsource-parser';
import { isJsonObject, parseJson, type JsonObject } from '../../transcripts/json';
import type { Reply, WireFormat } from './wire-format';

/** Parsing gives up on a longer body or event. The client still receives all of it. */
const MAX_CHARS = 64 * 1024 * 1024;

/** Node has zstd only from version 22. */
const { createZstdDecompress } = zlib as { createZstdDecompress?: () => Transform };
const DECOMPRESSORS = new Map<string, (() => Transform) | undefined>([
  ['gzip', () => zlib.createUnzip({ finishFlush: zlib.constants.Z_SYNC_FLUSH })],
  ['deflate', () => zlib.createUnzip({ finishFlush: zlib.constants.Z_SYNC_FLUSH })],
  ['br', () => zlib.createBrotliDecompress({ finishFlush: zlib.constants.BROTLI_OPERATION_FLUSH })],
  ['zstd', createZstdDecompress],
]);

const decompressorOf = (headers: IncomingHttpHeaders) =>
  DECOMPRESSORS.get(headers['content-encoding']?.toLowerCase() ?? '')?.();

/** Decompresses a whole response body to text. */
export async function decodeBody(headers: IncomingHttpHeaders, body: Buffer): Promise<string> {
  const decompressor = decompressorOf(headers);
  return decompressor ? textOf(decompressor.end(body)) : body.toString();
}

/**
 * Parses a copy of an upstream reply as it streams to the client. `onEnd` is called once, with the state `done` or
 * `failed`. That happens at the protocol's last event, since a client may disconnect or send its next request straight
 * away, or else when the bytes end.
 */
export class ReplyReader {
  private readonly reply: Reply = { text: '', calls: [], usedTools: false, cutOff: false, state: 'open' };
  private readonly applyEvent: (event: JsonObject) => void;
  private readonly decoder = new StringDecoder();
  private readonly decompressor?: Transform;
  /** Detected from the first character, since some servers stream under the wrong content type. */
  private form?: 'body' | 'events';
  private body = '';
  private readonly events = createParser({
    maxBufferSize: MAX_CHARS,
    onEvent: ({ data }) => this.onData(data.trim()),
    onError: ({ type }) => {
      if (type === 'max-buffer-size-exceeded') this.finish('failed');
    },
  });
  private whole = false;
  private ended = false;

  constructor(
    wire: WireFormat,
    headers: IncomingHttpHeaders,
    private readonly onEnd: (reply: Reply) => void,
  ) {
    this.applyEvent = wire.reader(this.reply);
    this.decompressor = decompressorOf(headers)
      ?.on('data', (bytes: Buffer) => this.read(bytes))
      .on('end', () => this.flush())
      .on('error', () => this.finish('failed'));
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
    else this.flush();
  }

  private read(bytes: Buffer): void {
    let text = this.decoder.write(bytes);
    if (!this.form) text = text.trimStart();
    if (text === '' || this.ended) return;
    this.form ??= text.startsWith('{') ? 'body' : 'events';
    if (this.form === 'events') this.events.feed(text);
    else if ((this.body += text).length > MAX_CHARS) this.finish('failed');
  }

  private flush(): void {
    if (this.ended) return;
    if (this.whole && this.form === 'body') this.onData(this.body);
    // Some servers omit the blank line that ends the last event.
    else if (this.whole) this.events.feed('\n\n');
    this.finish(this.whole && this.reply.state === 'stopped' ? 'done' : 'failed');
  }

  private onData(data: string): void {
    if (this.ended || data === '') return;
    const { reply } = this;
    const event = parseJson(data);
    if (data === '[DONE]') reply.state = 'done';
    else if (!isJsonObject(event) || event.error || event.type === 'error') reply.state = 'failed';
    else this.applyEvent(event);
    if (reply.state === 'done' || reply.state === 'failed') this.finish(reply.state);
  }

  private finish(state: 'done' | 'failed'): void {
    if (this.ended) return;
    this.ended = true;
    this.decompressor?.destroy();
    this.onEnd({ ...this.reply, state });
  }
}
