import * as vscode from 'vscode';
import type { EditorCompletion, OfferedModel } from '../../../sidecar/protocol/walks';
import { coalesce } from '../../coalesce';
import type { Host } from '../../host';
import { toAbortSignal, unlessAborted } from '../cancellation';
import { ConsentPrompts, recordConsent } from './consent';
import { VENDOR } from './provider';

const JUSTIFICATION = 'Waymark uses this model to distil your conversations into notes, in the background.';

/** Some editor versions fire a change event on every listing, so relisting is capped. */
const MAX_LISTINGS = 3;

/** Registers the answering model with the sidecar, which may use it to distil the turn. */
export type OfferModel = (model: vscode.LanguageModelChat) => Promise<void>;

/** Offers the editor's own models to the sidecar's seats, and answers its calls to them. */
export function offerEditorModels(host: Host): OfferModel {
  let models: vscode.LanguageModelChat[] = [];
  let offered: string | undefined;
  let connected = false;
  let listing = false;
  let changes = 0;
  const consent = new ConsentPrompts(host);

  async function offer(all: vscode.LanguageModelChat[]): Promise<void> {
    models = all.filter(({ vendor, maxInputTokens }) => vendor !== VENDOR && maxInputTokens >= 1);
    const latest = models.map(toOfferedModel);
    if (JSON.stringify(latest) === offered) return;
    await host.request('editor/models', { models: latest });
    offered = JSON.stringify(latest);
  }

  const list = coalesce(async () => {
    listing = true;
    try {
      for (let times = 0, seen = -1; times < MAX_LISTINGS && seen !== changes; times++) {
        seen = changes;
        await offer(await vscode.lm.selectChatModels());
      }
    } catch {
      // The next connection or change offers them again. Until then, the sidecar says that no window has the model.
    }
    listing = false;
  });

  async function complete({ call, model: id, system, user }: EditorCompletion, token: vscode.CancellationToken) {
    const model = models.find((one) => one.id === id);
    if (!model) throw new Error('it is no longer on offer');
    if (!(await unlessAborted(toAbortSignal(token), consent.mayCall(model))))
      throw new Error('you have not allowed Waymark to use it');
    const messages = [system, user].map((text) => vscode.LanguageModelChatMessage.User(text));
    const response = await model
      .sendRequest(messages, { justification: JUSTIFICATION }, token)
      .then(undefined, (error: unknown) => {
        if (error instanceof vscode.LanguageModelError && error.code === 'NoPermissions')
          recordConsent(host, model, false);
        throw error;
      });
    recordConsent(host, model, true);
    let reply = '';
    for await (const text of response.text) {
      if (token.isCancellationRequested) throw new vscode.CancellationError();
      reply += text;
      // Chunks only update the live bill, so losing one is harmless.
      host.request('editor/text', { call, text }).catch(() => undefined);
    }
    return reply;
  }

  host.serveCompletions(complete);
  host.context.subscriptions.push(
    host.onConnect(() => {
      connected = true;
      offered = undefined;
      void list();
    }),
    vscode.lm.onDidChangeChatModels(() => {
      changes++;
      if (connected && !listing) void list();
    }),
  );
  return (model) => offer(models.some(({ id }) => id === model.id) ? models : [...models, model]);
}

function toOfferedModel({ id, name, maxInputTokens }: vscode.LanguageModelChat): OfferedModel {
  return { id, name, contextTokens: Math.floor(maxInputTokens) };
}
