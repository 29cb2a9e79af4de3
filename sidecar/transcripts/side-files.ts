import { readFile } from 'node:fs/promises';
import { type Fields, fieldsOf, parseJson } from './json';

/** The text of a small file that an agent keeps beside its transcripts. Empty if it cannot be read. */
export async function sideText(path: string): Promise<string> {
  return (await readFile(path, 'utf8').catch(() => '')).trim();
}

export async function sideFields(path: string): Promise<Readonly<Fields>> {
  return fieldsOf(parseJson(await sideText(path)));
}
