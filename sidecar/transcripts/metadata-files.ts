import { readFile } from 'node:fs/promises';
import { decodeText } from '../text/decode';
import { type Fields, fieldsOf, parseJson } from './json';

/** The text of a small metadata file that an agent keeps beside its transcripts. Empty if it cannot be read. */
export async function readMetadataText(path: string): Promise<string> {
  try {
    return decodeText(await readFile(path), path).trim();
  } catch {
    return '';
  }
}

export async function readMetadataJson(path: string): Promise<Readonly<Fields>> {
  return fieldsOf(parseJson(await readMetadataText(path)));
}
