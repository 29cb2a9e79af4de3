import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { resolve } from 'node:path';
import { pathWithin } from '../notes/file-hashes';
import { sha256 } from '../system/ids';
import { BoundedMap } from '../system/bounded-map';
import type { ProxyRequest, Tap } from './http/forward';
import { credentialsOf, headerOf, HEADERS, REUSED_HEADER } from './http/headers';
import { ReplyReader } from './wire/reply-reader';
import type { Reply, WireFormat } from './wire/wire-format';

const MAX_ANSWER_BYTES = 512 * 1024;
const ANSWERS_KEPT = 200;
/** Besides the credentials, the headers that can change an answer or its encoding. */
const KEYED_HEADERS = /^(?:accept(?:-encoding)?$|anthropic-|openai-|x-waymark-conversation$)/;

export interface CachedAnswer {
  headers: IncomingMessage['headers'];
  body: Buffer;
  reply: Reply;
  at: number;
}

/**
 * A cache key made from the outgoing request, its credentials and the current contents of the files it depends on.
 * Undefined when it declares no file, or one that is not a readable file in the project.
 */
export async function reuseKey(
  upstream: URL,
  { request, path, body }: ProxyRequest,
  root: string,
): Promise<string | undefined> {
  const { headers } = request;
  const files = (headerOf(headers, HEADERS.depends) ?? '').split(',').flatMap((file) => file.trim() || []);
  if (files.length === 0) return undefined;
  const hashes: string[] = [];
  for (const file of [...new Set(files)].sort()) {
    const hash = await hashFile(root, file).catch(() => undefined);
    if (hash === undefined) return undefined;
    hashes.push(file, hash);
  }
  const keyedHeaders = Object.entries(headers).filter(([name]) => KEYED_HEADERS.test(name));
  return sha256(
    JSON.stringify([upstream.href, root, path, sha256(body), credentialsOf(headers), keyedHeaders, hashes]),
  );
}

/** Hashes the exact bytes, unlike the hashes that mark a note as stale. */
async function hashFile(root: string, encoded: string): Promise<string | undefined> {
  const path = await realpath(resolve(root, decodeURIComponent(encoded)));
  if (pathWithin(root, path) === undefined || !(await stat(path)).isFile()) return undefined;
  const hash = createHash('sha256');
  for await (const bytes of createReadStream(path)) hash.update(bytes as Buffer);
  return hash.digest('hex');
}

/** Wraps a tap, and passes the finished answer to `keep` if it is complete, used no tool and is small enough. */
export function recordingTap(
  next: Tap,
  wire: WireFormat,
  headers: CachedAnswer['headers'],
  keep: (answer: CachedAnswer) => void,
): Tap {
  const chunks: Buffer[] = [];
  let bytes = 0;
  return {
    write(chunk) {
      next.write(chunk);
      if ((bytes += chunk.length) <= MAX_ANSWER_BYTES) chunks.push(chunk);
    },
    end(whole) {
      next.end(whole);
      if (!whole || bytes > MAX_ANSWER_BYTES) return;
      const body = Buffer.concat(chunks);
      const reader = new ReplyReader(wire, headers, (reply) => {
        if (reply.state === 'done' && !reply.usedTools && !reply.cutOff) keep({ headers, body, reply, at: Date.now() });
      });
      reader.write(body);
      reader.end(true);
    },
  };
}

/** Answers that may be replayed. They are not scrubbed, so they are never written to disk. */
export class AnswerCache extends BoundedMap<CachedAnswer> {
  constructor() {
    super(ANSWERS_KEPT);
  }

  /** Sends the cached answer if it is recent enough, and returns its parsed reply. */
  replay(key: string, maxAgeSeconds: number, response: ServerResponse): Reply | undefined {
    const answer = this.get(key);
    const ageMs = Date.now() - (answer?.at ?? 0);
    if (!answer || ageMs < 0 || ageMs > maxAgeSeconds * 1000) return undefined;
    const content = Object.entries(answer.headers).filter(([name]) => /^content-(?:type|encoding)$/.test(name));
    response.writeHead(200, {
      ...Object.fromEntries(content),
      [REUSED_HEADER]: 'true',
      age: String(Math.floor(ageMs / 1000)),
    });
    response.end(answer.body);
    return answer.reply;
  }
}
