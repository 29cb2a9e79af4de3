import { readFile } from 'node:fs/promises';
import { decodeText } from '../text/decode';
import { type JsonObject, asObject, parseJson } from './json';

/** The text of a small metadata file that an agent keeps beside its transcripts. Empty if it cannot be read. */
export async function readMetadataText(path: string): Promise<string> {
  try {
    return decodeText(await readFile(path), path).trim();
  } catch {
    return '';
  }
}

export async function readMetadataJson(path: string): Promise<Readonly<JsonObject>> {
  return asObject(parseJson(await readMetadataText(path)));
}
