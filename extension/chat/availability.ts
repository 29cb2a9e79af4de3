/** Which kinds of chat this editor has, at present. */
import * as vscode from 'vscode';

export const OPEN_CHAT = 'workbench.action.chat.open';
export const NEW_CHAT = 'workbench.action.chat.newChat';
/** Starts a chat on the Local harness, which is the only one that runs participants. */
export const NEW_LOCAL_CHAT = 'workbench.action.chat.newLocalChat';
/** From this version on, an editor that has the Local harness has that command. */
const NEW_LOCAL_CHAT_SINCE = 114;

export class ChatAvailability {
  /** Set once `@waymark` is registered. That alone does not make it reachable. */
  registered = false;

  /** Keeps the context key `waymark.hasParticipant` up to date. */
  watch(): vscode.Disposable {
    const update = async () =>
      vscode.commands.executeCommand('setContext', 'waymark.hasParticipant', await this.hasParticipant());
    void update();
    return vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('chat') && update());
  }

  async hasChat(): Promise<boolean> {
    return chatSetting('disableAIFeatures') !== true && (await hasCommand(OPEN_CHAT));
  }

  async hasParticipant(): Promise<boolean> {
    if (!this.registered || chatSetting('editor.localAgent.enabled') === false || !(await this.hasChat())) return false;
    const [major, minor = 0] = vscode.version.split('.').map(Number);
    return (major === 1 && minor < NEW_LOCAL_CHAT_SINCE) || hasCommand(NEW_LOCAL_CHAT);
  }
}

const chatSetting = (name: string) => vscode.workspace.getConfiguration('chat').get(name);

export async function hasCommand(command: string): Promise<boolean> {
  return (await vscode.commands.getCommands(true)).includes(command);
}
