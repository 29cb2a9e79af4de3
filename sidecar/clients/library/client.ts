import { resolve } from 'node:path';
import { failureOf } from '../../protocol/errors';
import { waymarkHome } from '../../connect/home';
import { createPerCallRequest } from '../per-call-request';
import type { MemoryClient, MemoryOptions } from './types';

export type { NoteKind, Retriever } from '../../protocol/kinds';
export type {
  ClientHit as Hit,
  ClientNote as Note,
  Extraction,
  Injection,
  InjectOptions,
  MemoryClient as Memory,
  MemoryOptions,
  PlainMessage as Message,
} from './types';

const CALL_TIMEOUT_MS = 10_000;
const EXTRACT_TIMEOUT_MS = 600_000;
const BLOCK = /^<waymark-memory>\r?\n(?:.*\r?\n)*?<\/waymark-memory>(?:\r?\n){0,2}/gm;

/** Opens one project's memory, or one store file's. The sidecar is started when a call needs it. */
export function openMemory({ cwd = '', project, db, home, timeoutMs }: MemoryOptions = {}): MemoryClient {
  const folder = home === undefined ? waymarkHome() : resolve(home);
  const target = { cwd: resolve(cwd), project, db: db === undefined ? undefined : resolve(cwd, db) };
  const request = createPerCallRequest(folder, timeoutMs ?? CALL_TIMEOUT_MS);
  const longRequest = createPerCallRequest(folder, Math.max(timeoutMs ?? 0, EXTRACT_TIMEOUT_MS));

  return {
    async inject(query, options) {
      try {
        const { results } = await request('recall/inject', { ...options, target, queries: [query] });
        return results[0] ?? { outcome: 'nothing', block: '', notes: [] };
      } catch (error) {
        return { outcome: 'failed', block: '', notes: [], error: failureOf(error) };
      }
    },
    async search(query, options) {
      const { results } = await request('recall/search', { ...options, target, queries: [query] });
      return results.flatMap(({ hits }) => hits);
    },
    extract(conversation, options) {
      const input =
        typeof conversation === 'string'
          ? { path: resolve(target.cwd, conversation) }
          : { name: '-', base64: Buffer.from(conversation.map(jsonLine).join('')).toString('base64') };
      return longRequest('walk/extract', { ...options, target, input });
    },
    remember: (name, body, options) => request('notes/remember', { ...options, target, name, body }),
    reject: (name, reason) => request('notes/reject', { target, name, reason }),
  };
}

/** Removes each memory block and the blank line after it, to make the control prompt of an A/B run. */
export function stripBlocks(prompt: string): string {
  return prompt.replace(BLOCK, '');
}

function jsonLine(message: unknown): string {
  return `${JSON.stringify(message)}\n`;
}
