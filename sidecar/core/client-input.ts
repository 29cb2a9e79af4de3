import type { Input as Sent } from '../protocol/notes';
import { utf8Chunks, type Input } from '../transcripts/bytes';
import { absolute } from './targets';

export function inputOf(sent: Sent): Input {
  return 'path' in sent
    ? { path: absolute(sent.path) }
    : { bytes: Buffer.from(sent.base64, 'base64'), name: sent.name };
}

export function nameOf(sent: Sent): string {
  return 'path' in sent ? sent.path : sent.name === '-' ? 'standard input' : sent.name;
}

export async function textOf(sent: Sent): Promise<string> {
  const copies: Buffer[] = [];
  // The reader uses a chunk's memory again, so each is copied.
  for await (const chunk of utf8Chunks(inputOf(sent))) copies.push(Buffer.from(chunk));
  return Buffer.concat(copies).toString();
}
