import * as vscode from 'vscode';
import { WaymarkError } from '../../sidecar/protocol/errors';
import { advise } from '../../webview/shared/fixes';
import type { EditorProblem } from '../../webview/shared/messages';
import { plainLabel } from '../plain-text';

type ShowMessage = (message: string, ...items: string[]) => Thenable<string | undefined>;

/** Shows a problem as a notification, with the button that fixes it. */
export function notifyProblem(problem: EditorProblem, show: ShowMessage = vscode.window.showWarningMessage): void {
  const { message, button } = advise(problem);
  notify(message, button, show);
}

/** Shows a notification, and does not wait for it to be closed. */
export function notify(
  message: string,
  next?: { label: string; command: string; argument?: unknown },
  show: ShowMessage = vscode.window.showInformationMessage,
): void {
  void show(plainLabel(message), ...(next ? [next.label] : [])).then(
    (chosen) => chosen && next && vscode.commands.executeCommand(next.command, next.argument),
  );
}

/** Throws `cancelled`, which ends a command silently, if the user dismissed the question. */
export async function answerOrCancel<T>(question: Thenable<T | undefined>): Promise<T> {
  const answer = await question;
  if (answer === undefined) throw new WaymarkError('cancelled', 'Cancelled.');
  return answer;
}

export const validateRequired = (text: string) => (text.trim() === '' ? 'This is needed.' : undefined);

/** Asks for a line of text. The box stays open when focus leaves, since users often copy the answer from elsewhere. */
export async function askText(title: string, prompt: string, options: vscode.InputBoxOptions = {}): Promise<string> {
  const box = { title, prompt, ignoreFocusOut: true, validateInput: validateRequired, ...options };
  return (await answerOrCancel(vscode.window.showInputBox(box))).trim();
}

/** Throws `cancelled` unless the user presses `button`. */
export async function confirm(question: string, detail: string, button: string): Promise<void> {
  await answerOrCancel(vscode.window.showWarningMessage(plainLabel(question), { modal: true, detail }, button));
}

export function withProgress<T>(
  title: string,
  work: (signal: AbortSignal, progress: vscode.Progress<{ message?: string }>) => Promise<T>,
): Thenable<T> {
  const options = { location: vscode.ProgressLocation.Notification, title: plainLabel(title), cancellable: true };
  return vscode.window.withProgress(options, (progress, token) => {
    const abort = new AbortController();
    token.onCancellationRequested(() => abort.abort());
    return work(abort.signal, progress);
  });
}
