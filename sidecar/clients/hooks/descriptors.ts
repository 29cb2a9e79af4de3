/**
 * Reads and writes with a deadline, and without `node:net`. Loading that module and its streams takes longer than all
 * else that a hook does, so this uses the binding beneath it. Node does not promise that binding, and Windows gives no
 * descriptor for a pipe: there `pipes` gives nothing, and the hook goes the usual way.
 */
import { readSync, writeSync } from 'node:fs';

const FIRST_POLL_MS = 0.3;
const SLOWEST_POLL_MS = 5;
/** A long wait is polled less often, which leaves the processor to the sidecar. */
const POLL_GROWTH = 1.1;
const CHUNK_BYTES = 65_536;
const sleeper = new Int32Array(new SharedArrayBuffer(4));

interface Pipe {
  fd: number;
  open(descriptor: number): number;
  connect(request: object, path: string): number;
}

interface PipeBinding {
  Pipe: new (type: number) => Pipe;
  PipeConnectWrap: new () => object;
  constants: { SOCKET: number };
}

export class Expired extends Error {}

/** The two ways to get a descriptor that does not block. Each gives undefined if it cannot. */
export function pipes() {
  if (process.platform === 'win32') return undefined;
  const binding = orNothing(() => (process as unknown as { binding(name: string): PipeBinding }).binding('pipe_wrap'));
  if (!binding) return undefined;
  const descriptorAfter = (step: (pipe: Pipe) => number) =>
    orNothing(() => {
      const pipe = new binding.Pipe(binding.constants.SOCKET);
      return step(pipe) === 0 && pipe.fd >= 0 ? pipe.fd : undefined;
    });
  return {
    standardInput: () => descriptorAfter((pipe) => pipe.open(0)),
    /** A Unix socket connects at once or not at all. If nobody listens, the first write fails. */
    connect: (path: string) =>
      descriptorAfter((pipe) => pipe.connect(Object.assign(new binding.PipeConnectWrap(), { oncomplete() {} }), path)),
  };
}

/** Reads to the end, or until what has come is `whole`. */
export function readUntil(descriptor: number, expiresAt: number, whole?: (bytes: Buffer) => boolean): Buffer {
  const chunks: Buffer[] = [];
  for (;;) {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const length = whenReady(() => readSync(descriptor, chunk, 0, CHUNK_BYTES, null), expiresAt);
    chunks.push(chunk.subarray(0, length));
    if (length === 0 || whole?.(Buffer.concat(chunks))) return Buffer.concat(chunks);
    if (Date.now() > expiresAt) throw new Expired();
  }
}

export function writeAll(descriptor: number, text: string, expiresAt: number): void {
  const bytes = Buffer.from(text);
  for (let sent = 0; sent < bytes.length;) sent += whenReady(() => writeSync(descriptor, bytes, sent), expiresAt);
}

function whenReady(attempt: () => number, expiresAt: number): number {
  for (let pollMs = FIRST_POLL_MS; ; pollMs = Math.min(SLOWEST_POLL_MS, pollMs * POLL_GROWTH)) {
    try {
      return attempt();
    } catch (error) {
      if (!(error instanceof Error && 'code' in error && error.code === 'EAGAIN')) throw error;
      if (Date.now() > expiresAt) throw new Expired();
      Atomics.wait(sleeper, 0, 0, pollMs);
    }
  }
}

function orNothing<T>(attempt: () => T): T | undefined {
  try {
    return attempt();
  } catch {
    return undefined;
  }
}
