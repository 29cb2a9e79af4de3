import { buffer } from 'node:stream/consumers';
import type { Input as Sent } from '../../protocol/notes';
import { utf8Chunks, type Input } from '../../transcripts/bytes';
import { absolute } from '../targets';

export function inputOf(sent: Sent): Input {
  return 'path' in sent
    ? { path: absolute(sent.path) }
    : { bytes: Buffer.from(sent.base64, 'base64'), name: sent.name };
}

export function nameOf(sent: Sent): string {
  return 'path' in sent ? sent.path : sent.name === '-' ? 'standard input' : sent.name;
}

export async function textOf(sent: Sent): Promise<string> {
  return (await buffer(utf8Chunks(inputOf(sent)))).toString();
}
