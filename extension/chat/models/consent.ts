import * as vscode from 'vscode';
import type { Host } from '../../host';
import { plainLabel } from '../../plain-text';

/** After "Not Now", walks are refused for this long before the person is asked again. */
const DECLINED_MS = 30 * 60_000;

const keyOf = ({ vendor, id }: vscode.LanguageModelChat) => `chat.allowed:${vendor}/${id}`;

/** Records whether a model takes our requests. The editor's own `canSendRequest` says yes even before it has asked. */
export function noteAllowed({ context }: Host, model: vscode.LanguageModelChat, allowed: boolean): void {
  if (context.globalState.get(keyOf(model), false) !== allowed) void context.globalState.update(keyOf(model), allowed);
}

/** During a background walk the editor's consent dialog would come from nowhere, so a first call is announced. */
export class Announcements {
  private readonly answers = new Map<string, Promise<boolean>>();

  constructor(private readonly host: Host) {}

  mayCall(model: vscode.LanguageModelChat): Promise<boolean> {
    const key = keyOf(model);
    if (this.host.context.globalState.get(key) === true) return Promise.resolve(true);
    const answer = this.answers.get(key) ?? this.announce(model);
    this.answers.set(key, answer);
    return answer;
  }

  private async announce(model: vscode.LanguageModelChat): Promise<boolean> {
    const name = plainLabel(model.name);
    this.host.warn('consent', { message: `Distilling with ${name} waits for your answer, in Notifications.` });
    const choice = await vscode.window.showInformationMessage(
      `Waymark is about to distil a conversation into notes with ${name}. The editor may ask you to allow that.`,
      'Continue',
      'Choose Another',
      'Not Now',
    );
    this.host.warn('consent');
    if (choice === 'Choose Another') void vscode.commands.executeCommand('waymark.chooseDistiller');
    // An agreement covers the walks that are waiting. If the editor's dialog is then refused, the next is announced.
    setTimeout(() => this.answers.delete(keyOf(model)), choice === 'Continue' ? 0 : DECLINED_MS).unref();
    return choice === 'Continue';
  }
}
