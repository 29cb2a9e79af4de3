import * as vscode from 'vscode';
import { failureOf } from '../../sidecar/protocol/errors';
import { answerOrCancel, validateRequired, withProgress } from '../commands/dialogs';
import { plainLabel } from '../plain-text';
import { askForUrl } from './questions';

interface Secrets {
  url: string;
  passphrase: string;
}

/** Connects. If the server rejects the URL or the passphrase, asks for that one again and retries. */
export async function connectWithRetry<T>(
  title: string,
  secrets: Secrets,
  attempt: (secrets: Secrets, signal: AbortSignal) => Promise<T>,
): Promise<T> {
  try {
    return await withProgress('Connecting', (signal) => attempt(secrets, signal));
  } catch (error) {
    const { code, message, fix } = failureOf(error);
    const isBadString = fix?.action === 'edit-connection-string';
    const prompt = plainLabel(message);
    if (isBadString || code === 'sync-denied' || code === 'sync-server')
      return connectWithRetry(
        title,
        { ...secrets, url: await askForUrl(title, { prompt, value: secrets.url }) },
        attempt,
      );
    if (code !== 'sync-passphrase') throw error;
    // The space exists, so the server catches a typo and one entry is enough.
    const box = { title, prompt, password: true, ignoreFocusOut: true, validateInput: validateRequired };
    return connectWithRetry(
      title,
      { ...secrets, passphrase: await answerOrCancel(vscode.window.showInputBox(box)) },
      attempt,
    );
  }
}
