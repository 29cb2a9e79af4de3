import { WaymarkError } from '../../protocol/errors';
import { readText } from './arguments';
import { askUnseen } from './terminal';

const STRONG_CHARS = 12;

export const URL_ABOUT = 'postgres://USER:PASSWORD@HOST/DATABASE, or - to give it as you do the passphrase';

/** Asks at a terminal. Otherwise each is a line of standard input, the connection string first if it is "-". */
export async function readSecrets(given: string): Promise<{ url: string; passphrase: string }> {
  if (!process.stdin.isTTY) {
    const read = (await readText('-')).split(/\r?\n/);
    const [url = '', passphrase = ''] = given === '-' ? read : [given, ...read];
    return { url, passphrase };
  }
  const url = given === '-' ? await askUnseen('Connection string') : given;
  const passphrase = await askUnseen('Passphrase');
  if (passphrase === (await askUnseen('The same again'))) return { url, passphrase };
  throw new WaymarkError('bad-input', 'The two passphrases differ, and nothing was changed. Try again.');
}

export function passphraseWarnings(passphrase: string, created: boolean): string[] {
  if (!created || passphrase.length >= STRONG_CHARS) return [];
  return ['That passphrase is short enough to guess from a copy of the database. Several random words are safer.'];
}
