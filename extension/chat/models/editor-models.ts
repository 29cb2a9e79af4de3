import * as vscode from 'vscode';
import type { EditorCompletion, OfferedModel } from '../../../sidecar/protocol/walks';
import { coalesce } from '../../coalesce';
import type { Host } from '../../host';
import { plainLabel } from '../../plain-text';
import { signalOf, until } from '../waiting';
import { VENDOR } from './provider';

const JUSTIFICATION = 'Waymark uses this model to distil your conversations into notes, in the background.';
/** After "Not Now", walks are refused for this long before the person is asked again. */
const DECLINED_MS = 30 * 60_000;

/** Offers the editor's own models to the sidecar's seats, and answers its calls to them. */
export function offerEditorModels(host: Host): void {
  let models: vscode.LanguageModelChat[] = [];
  let offered: string | undefined;
  let connected = false;
  let listing = false;
  const consents = new Map<string, Promise<boolean>>();

  const offer = coalesce(async () => {
    try {
      // Some versions of the editor announce a change whenever they are asked for the list.
      listing = true;
      const all = await vscode.lm.selectChatModels();
      listing = false;
      models = all.filter(({ vendor, maxInputTokens }) => vendor !== VENDOR && maxInputTokens >= 1);
      const latest = models.map(described);
      if (JSON.stringify(latest) === offered) return;
      await host.request('editor/models', { models: latest });
      offered = JSON.stringify(latest);
      void offer();
    } catch {
      // The next connection or change offers them again. Until then, the sidecar says that no window has the model.
      listing = false;
    }
  });

  /** The editor's own consent dialog would come from nowhere during a background walk, so it is announced first. */
  function consentFor(model: vscode.LanguageModelChat): Promise<boolean> {
    if (host.context.languageModelAccessInformation.canSendRequest(model)) return Promise.resolve(true);
    const consent = consents.get(model.id) ?? explain(model);
    if (!consents.has(model.id))
      void consent.then(() => setTimeout(() => consents.delete(model.id), DECLINED_MS).unref());
    consents.set(model.id, consent);
    return consent;
  }

  async function complete({ call, model: id, system, user }: EditorCompletion, token: vscode.CancellationToken) {
    const model = models.find((one) => one.id === id);
    if (!model) throw new Error('it is no longer on offer');
    if (!(await until(signalOf(token), consentFor(model)))) throw new Error('you have not allowed Waymark to use it');
    const messages = [system, user].map((text) => vscode.LanguageModelChatMessage.User(text));
    let reply = '';
    for await (const text of (await model.sendRequest(messages, { justification: JUSTIFICATION }, token)).text) {
      reply += text;
      // The pieces only make the bill tick. The whole reply is what counts.
      host.request('editor/text', { call, text }).catch(() => undefined);
    }
    return reply;
  }

  host.serveCompletions(complete);
  host.context.subscriptions.push(
    host.onConnect(() => {
      connected = true;
      offered = undefined;
      void offer();
    }),
    vscode.lm.onDidChangeChatModels(() => {
      if (connected && !listing) void offer();
    }),
  );
}

function described({ id, name, maxInputTokens }: vscode.LanguageModelChat): OfferedModel {
  return { id, name, contextTokens: Math.floor(maxInputTokens) };
}

async function explain({ name }: vscode.LanguageModelChat): Promise<boolean> {
  const message = `Waymark is about to distil a conversation into notes with ${plainLabel(name)}. The editor will ask you to allow that.`;
  const choice = await vscode.window.showInformationMessage(message, 'Continue', 'Choose Another Distiller', 'Not Now');
  if (choice === 'Choose Another Distiller') void vscode.commands.executeCommand('waymark.chooseDistiller');
  return choice === 'Continue';
}
