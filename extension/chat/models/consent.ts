import * as vscode from 'vscode';
import type { Host } from '../../host';
import { plainLabel } from '../../plain-text';

/** After "Not Now", walks are refused for this long before the user is asked again. */
const DECLINED_MS = 30 * 60_000;

const keyOf = ({ vendor, id }: vscode.LanguageModelChat) => `chat.allowed:${vendor}/${id}`;

/**
 * Records whether the user has allowed a model. The editor's `canSendRequest` returns true even before it has asked.
 */
export function recordConsent({ context }: Host, model: vscode.LanguageModelChat, allowed: boolean): void {
  if (context.globalState.get(keyOf(model), false) !== allowed) void context.globalState.update(keyOf(model), allowed);
}

/**
 * Explains a model's first background call, since the editor's consent dialog would otherwise appear with no context.
 */
export class ConsentPrompts {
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
    // "Continue" covers only the calls that are waiting. If the user then refuses the editor's dialog, the next call
    // asks again.
    setTimeout(() => this.answers.delete(keyOf(model)), choice === 'Continue' ? 0 : DECLINED_MS).unref();
    return choice === 'Continue';
  }
}
