import { WaymarkError } from '../../../protocol/errors';
import { readText } from '../arguments';
import { askSecret } from '../terminal';

const SAFE_PASSPHRASE_CHARS = 12;

export const URL_DESCRIPTION = 'postgres://USER:PASSWORD@HOST/DATABASE, or - to give it as you do the passphrase';

/**
 * Gets the passphrase, and the connection string too if `urlArgument` is "-". At a terminal it asks for them.
 * Otherwise each is a line of standard input, the connection string first.
 */
export async function readSecrets(urlArgument: string): Promise<{ url: string; passphrase: string }> {
  if (!process.stdin.isTTY) {
    const inputLines = (await readText('-')).split(/\r?\n/);
    const [url = '', passphrase = ''] = urlArgument === '-' ? inputLines : [urlArgument, ...inputLines];
    return { url, passphrase };
  }
  const url = urlArgument === '-' ? await askSecret('Connection string') : urlArgument;
  const passphrase = await askSecret('Passphrase');
  if (passphrase === (await askSecret('The same again'))) return { url, passphrase };
  throw new WaymarkError('bad-input', 'The two passphrases differ, and nothing was changed. Try again.');
}

export function passphraseWarnings(passphrase: string, created: boolean): string[] {
  if (!created || passphrase.length >= SAFE_PASSPHRASE_CHARS) return [];
  return ['That passphrase is short enough to guess from a copy of the database. Several random words are safer.'];
}
