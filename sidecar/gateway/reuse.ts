import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { resolve } from 'node:path';
import { pathWithin } from '../notes/files';
import { sha256 } from '../system/ids';
import type { Passage, Tap } from './http/forward';
import { Recent } from '../system/recent';
import { credentialsOf, headerOf, HEADERS, REUSED_HEADER } from './wire/headers';
import { ReplyReader } from './wire/reply';
import type { Reply, Wire } from './wire/wire';

const LARGEST_ANSWER_BYTES = 512 * 1024;
const ANSWERS_KEPT = 200;
/** Besides the credentials, the headers that can change an answer or its encoding. */
const TELLING_HEADERS = /^(?:accept(?:-encoding)?$|anthropic-|openai-|x-waymark-conversation$)/;

export interface Answer {
  headers: IncomingMessage['headers'];
  body: Buffer;
  reply: Reply;
  at: number;
}

/**
 * Stands for a request as it would be sent, who sends it, and the present content of the files that it declares.
 * Undefined when it declares none, or one that is not a readable file in the project.
 */
export async function reuseKey(
  upstream: URL,
  { request, path, body }: Passage,
  root: string,
): Promise<string | undefined> {
  const { headers } = request;
  const files = (headerOf(headers, HEADERS.depends) ?? '').split(',').flatMap((file) => file.trim() || []);
  if (files.length === 0) return undefined;
  const hashes: string[] = [];
  for (const file of [...new Set(files)].sort()) {
    const hash = await hashOf(root, file).catch(() => undefined);
    if (hash === undefined) return undefined;
    hashes.push(file, hash);
  }
  const telling = Object.entries(headers).filter(([name]) => TELLING_HEADERS.test(name));
  return sha256(JSON.stringify([upstream.href, root, path, sha256(body), credentialsOf(headers), telling, hashes]));
}

/** Every byte counts here, unlike in the hashes that mark a note as stale. */
async function hashOf(root: string, encoded: string): Promise<string | undefined> {
  const path = await realpath(resolve(root, decodeURIComponent(encoded)));
  if (pathWithin(root, path) === undefined || !(await stat(path)).isFile()) return undefined;
  const hash = createHash('sha256');
  for await (const bytes of createReadStream(path)) hash.update(bytes as Buffer);
  return hash.digest('hex');
}

/** Passes an answer on to another tap, and hands it over at its end if it is whole, plain text and not too large. */
export function recordingTap(next: Tap, wire: Wire, headers: Answer['headers'], keep: (answer: Answer) => void): Tap {
  const chunks: Buffer[] = [];
  let bytes = 0;
  return {
    write(chunk) {
      next.write(chunk);
      if ((bytes += chunk.length) <= LARGEST_ANSWER_BYTES) chunks.push(chunk);
    },
    end(whole) {
      next.end(whole);
      if (!whole || bytes > LARGEST_ANSWER_BYTES) return;
      const body = Buffer.concat(chunks);
      const reader = new ReplyReader(wire, headers, (reply) => {
        if (reply.state === 'done' && !reply.usedTools && !reply.cutOff) keep({ headers, body, reply, at: Date.now() });
      });
      reader.write(body);
      reader.end(true);
    },
  };
}

/** Answers that may be replayed. They are not scrubbed, so they stay in memory. */
export class Answers extends Recent<Answer> {
  constructor() {
    super(ANSWERS_KEPT);
  }

  /** Sends the answer if there is one young enough, and gives its reply. */
  replay(key: string, oldestSeconds: number, response: ServerResponse): Reply | undefined {
    const answer = this.get(key);
    const ageMs = Date.now() - (answer?.at ?? 0);
    if (!answer || ageMs < 0 || ageMs > oldestSeconds * 1000) return undefined;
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
