import * as vscode from 'vscode';
import { failureOf } from '../../sidecar/protocol/errors';
import { answered, required, withProgress } from '../commands/command';
import { plainLabel } from '../plain-text';
import { askForUrl } from './questions';

interface Secrets {
  url: string;
  passphrase: string;
}

/** When the server turns an answer down, only that one is asked for again, under the reason. */
export async function connect<T>(
  title: string,
  secrets: Secrets,
  attempt: (secrets: Secrets, signal: AbortSignal) => Promise<T>,
): Promise<T> {
  try {
    return await withProgress('Connecting', (signal) => attempt(secrets, signal));
  } catch (error) {
    const { code, message } = failureOf(error);
    const prompt = plainLabel(message);
    if (code === 'sync-denied' || code === 'sync-server')
      return connect(title, { ...secrets, url: await askForUrl(title, { prompt, value: secrets.url }) }, attempt);
    if (code !== 'sync-passphrase') throw error;
    // The space exists, so the server will catch a slip and it need not be typed twice.
    const box = { title, prompt, password: true, ignoreFocusOut: true, validateInput: required };
    return connect(title, { ...secrets, passphrase: await answered(vscode.window.showInputBox(box)) }, attempt);
  }
}
