import * as vscode from 'vscode';
import { failureOf, WaymarkError } from '../../sidecar/protocol/errors';
import type { Target } from '../../sidecar/protocol/table';
import { advise } from '../../webview/shared/fixes';
import { plainLabel } from '../plain-text';
import type { Documents } from '../views/documents';
import type { MemoryView } from '../views/memory-view';
import type { ProjectPanel } from '../views/project-panel';
import type { WorkspaceHost } from '../workspace-host';
import type { EditorProblem } from '../../webview/shared/messages';

export interface Parts {
  host: WorkspaceHost;
  memoryView: MemoryView;
  panel: ProjectPanel;
  documents: Documents;
}

/** Commands by their id without the `waymark.` prefix. Anyone can run one, so its argument is parsed. */
export type Commands = Record<string, (argument: unknown) => unknown>;

/** A command that fails says why, with a button that fixes it where there is one. */
export function registerCommands({ context, log }: WorkspaceHost, commands: Commands): void {
  for (const [name, run] of Object.entries(commands)) {
    const guarded = async (argument: unknown) => {
      try {
        return await run(argument);
      } catch (error) {
        const failure = failureOf(error);
        if (failure.code === 'cancelled') return undefined;
        log.error(`waymark.${name} failed: ${failure.code}`);
        notifyProblem(failure, vscode.window.showErrorMessage);
        return undefined;
      }
    };
    context.subscriptions.push(vscode.commands.registerCommand(`waymark.${name}`, guarded));
  }
}

type ShowMessage = (message: string, ...items: string[]) => Thenable<string | undefined>;

/** Shows a problem as a notification, with the button that fixes it. */
export function notifyProblem(problem: EditorProblem, show: ShowMessage = vscode.window.showWarningMessage): void {
  const { message, button } = advise(problem);
  tell(message, button, show);
}

/** Shows a notification, and does not wait for it to be closed. */
export function tell(
  message: string,
  next?: { label: string; command: string; argument?: unknown },
  show: ShowMessage = vscode.window.showInformationMessage,
): void {
  void show(plainLabel(message), ...(next ? [next.label] : [])).then(
    (chosen) => chosen && next && vscode.commands.executeCommand(next.command, next.argument),
  );
}

/** Ends the command quietly if the person closed the question without answering it. */
export async function answered<T>(question: Thenable<T | undefined>): Promise<T> {
  const answer = await question;
  if (answer === undefined) throw new WaymarkError('cancelled', 'Cancelled.');
  return answer;
}

export const required = (text: string) => (text.trim() === '' ? 'This is needed.' : undefined);

/** Asks for a line of text. A person often leaves the window to copy it, so the box stays open. */
export async function ask(title: string, prompt: string, options: vscode.InputBoxOptions = {}): Promise<string> {
  const box = { title, prompt, ignoreFocusOut: true, validateInput: required, ...options };
  return (await answered(vscode.window.showInputBox(box))).trim();
}

/** Ends the command quietly unless the person presses `button`. */
export async function confirm(question: string, detail: string, button: string): Promise<void> {
  await answered(vscode.window.showWarningMessage(plainLabel(question), { modal: true, detail }, button));
}

export function withProgress<T>(title: string, work: (signal: AbortSignal) => Promise<T>): Thenable<T> {
  const options = { location: vscode.ProgressLocation.Notification, title: plainLabel(title), cancellable: true };
  return vscode.window.withProgress(options, (_progress, token) => {
    const abort = new AbortController();
    token.onCancellationRequested(() => abort.abort());
    return work(abort.signal);
  });
}

export function requireTarget(host: WorkspaceHost): Target {
  const target = host.target();
  if (!target) throw new WaymarkError('bad-usage', 'Memory belongs to a project. Open a folder first.');
  return target;
}
