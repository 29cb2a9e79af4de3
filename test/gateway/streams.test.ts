import { setImmediate as yieldTurn } from 'node:timers/promises';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { forward } from '../../sidecar/gateway/http/forward';
import { GatewayListener } from '../../sidecar/gateway/http/listener';
import { ReplyReader } from '../../sidecar/gateway/wire/reply-reader';
import { wireOf } from '../../sidecar/gateway/wire/model-request';
import { send } from './client';
import { mockUpstream, PATHS, piecesOf, WIRES } from './upstream';

const ENCODINGS = { identity: (bytes) => bytes, gzip: gzipSync, br: brotliCompressSync };
const words = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('data: [DONE]\n\n', '\r\n\u2028', '{"error":1}'));
const cuts = fc.oneof(fc.array(fc.nat(), { maxLength: 12 }), fc.constant('every byte'));
const replies = fc.record({
  wire: fc.constantFrom(...WIRES),
  streamed: fc.boolean(),
  text: words,
  command: fc.option(words, { nil: undefined }),
  lineEnd: fc.constantFrom('\n', '\r\n', '\r'),
  comment: fc.constantFrom('', ': keep-alive\n\n', '\ufeff'),
  encoding: fc.constantFrom(...Object.keys(ENCODINGS)),
});

function piecesFor({ wire, streamed, text, command, lineEnd, comment }) {
  const call = command === undefined ? undefined : { id: 'c1', name: 'bash', input: { command } };
  const pieces = piecesOf(wire, { text, call, input: 90, cached: 40 }, streamed);
  return streamed ? [comment, ...pieces].map((piece) => piece.replaceAll('\n', lineEnd)) : pieces;
}

function chunked(bytes, at) {
  const ends =
    at === 'every byte' ? [...bytes.keys()] : at.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b);
  return [0, ...ends].map((start, index) => bytes.subarray(start, ends[index]));
}

async function read({ wire, encoding }, chunks, whole) {
  const told = [];
  await new Promise((resolve) => {
    const reader = new ReplyReader(wireOf(PATHS[wire]), { 'content-encoding': encoding }, (reply) =>
      resolve(told.push(reply)),
    );
    for (const chunk of chunks) reader.write(chunk);
    reader.end(whole);
  });
  await yieldTurn();
  expect(told).toHaveLength(1);
  return told[0];
}

function expectWhole(reply, { text, command }) {
  expect(reply).toMatchObject({ state: 'done', text, usedTools: command !== undefined });
  const inputs = reply.calls.map(({ input }) => (typeof input === 'string' ? JSON.parse(input) : input));
  expect(inputs).toEqual(command === undefined ? [] : [{ command }]);
}

test('a reply reads the same however it is cut into pieces', () =>
  fc.assert(
    fc.asyncProperty(replies, cuts, async (given, at) => {
      const bytes = ENCODINGS[given.encoding](Buffer.from(piecesFor(given).join('')));
      const reply = await read(given, chunked(bytes, at), true);
      expectWhole(reply, given);
      expect(reply.tokens).toEqual({ input: 90, cached: 40, written: 0 });
    }),
    { numRuns: 200 },
  ));

test('a reply that stops anywhere is never taken for a shorter one', () =>
  fc.assert(
    fc.asyncProperty(replies, cuts, fc.nat(), fc.boolean(), async (given, at, stop, cleanly) => {
      const pieces = piecesFor(given);
      const all = Buffer.from(pieces.join(''));
      const kept = all.subarray(0, stop % all.length);
      const reply = await read(given, chunked(ENCODINGS[given.encoding](kept), at), cleanly);
      const beforeLastEvent = kept.length <= all.length - Buffer.byteLength(pieces.at(-1));
      // Some Chat Completions servers end at the reason for stopping, with no last event.
      if (!given.streamed || (beforeLastEvent && !(cleanly && given.wire === 'chat')))
        expect(reply.state).toBe('failed');
      else if (reply.state === 'done') expectWhole(reply, given);
    }),
    { numRuns: 400 },
  ));

test('an error or a damaged event fails a stream, and no bytes make the reader throw', () =>
  fc.assert(
    fc.asyncProperty(
      replies,
      fc.nat(),
      fc.constantFrom('{"type":"error"}', '{"error":{"message":"busy"}}', '{"cut', '7'),
      fc.oneof(
        fc.uint8Array(),
        fc.json().map((json) => Buffer.from(`data: {"choices":${json},"delta":${json},"content":${json}}\n\n`)),
      ),
      async (given, at, fault, noise) => {
        const pieces = piecesFor({ ...given, streamed: true, lineEnd: '\n', comment: '' });
        pieces.splice(at % pieces.length, 0, `data: ${fault}\n\n`);
        expect((await read(given, [ENCODINGS[given.encoding](Buffer.from(pieces.join('')))], true)).state).toBe(
          'failed',
        );
        await read(given, [Buffer.from(noise)], true);
      },
    ),
  ));

test('over real sockets, the client and the reader get the same bytes and the same ending', async () => {
  const upstream = await mockUpstream();
  const listener = await GatewayListener.on(0);
  let tapped;
  const close = listener.serve('token', async (passage) => {
    const chunks = [];
    tapped = new Promise((resolve) => {
      const tap = {
        write: (chunk) => chunks.push(chunk),
        end: (whole) => resolve({ bytes: Buffer.concat(chunks), whole }),
      };
      forward(new URL(upstream.url), passage, () => tap);
    });
  });
  onTestFinished(() => [close, upstream.close].forEach((end) => end()));
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.uint8Array({ minLength: 1 }), { maxLength: 8 }),
      fc.boolean(),
      fc.boolean(),
      async (chunks, whole, paced) => {
        upstream.answer = async (_, response) => {
          response.flushHeaders();
          for (const chunk of chunks) {
            response.write(chunk);
            if (paced) await yieldTurn();
          }
          if (whole) response.end();
          else response.socket.destroySoon();
        };
        const expected = { bytes: Buffer.concat(chunks), whole };
        expect(await send(`http://127.0.0.1:${listener.port}/token/responses`, '{}')).toMatchObject(expected);
        expect(await tapped).toEqual(expected);
      },
    ),
  );
});

test.each(WIRES)('tokens written to the cache are read from a %s reply', (wire) => {
  for (const streamed of [true, false]) {
    let tokens;
    const reader = new ReplyReader(wireOf(PATHS[wire]), {}, (reply) => (tokens = reply.tokens));
    reader.write(Buffer.from(piecesOf(wire, { input: 100, cached: 60, written: 30 }, streamed).join('')));
    reader.end(true);
    expect(tokens).toEqual({ input: 100, cached: 60, written: 30 });
  }
});
