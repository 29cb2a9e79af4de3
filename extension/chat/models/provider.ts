import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { failureOf } from '../../../sidecar/protocol/errors';
import type { ModelInfo } from '../../../sidecar/protocol/models';
import { formatUsd } from '../../../sidecar/wording/format';
import { coalesce } from '../../coalesce';
import type { Host } from '../../host';
import { estimateTokens } from '../context-window';
import { toAbortSignal } from '../cancellation';
import { withFixInMessage } from '../../fix-button';
import { fromEditorMessage } from './message-conversion';
import { addReply, type Receipts } from './receipts';

export const VENDOR = 'waymark';
const MAX_OUTPUT_TOKENS = 16_384;

/** Some versions of the editor leave a model out of the picker unless it says this. The others ignore it. */
type PickerModel = vscode.LanguageModelChatInformation & { isUserSelectable: true };

/** The name of this model in a seat. */
export function seatNameOf({ vendor, id }: vscode.LanguageModelChat): string {
  return vendor === VENDOR ? id : `editor:${id}`;
}

/**
 * Lists the user's own models in the chat's model picker. The sidecar makes the calls, so keys never enter the window.
 */
export function registerProvider(host: Host, receipts: Receipts): void {
  const changed = new vscode.EventEmitter<void>();
  let models: PickerModel[] = [];

  /** Keeps the last list while the sidecar is unreachable, so that the picker does not switch to another model. */
  const refresh = coalesce(async () => {
    const listed = await host.request('models/list', {}).catch(() => undefined);
    const latest = listed?.models.map(toPickerModel) ?? models;
    if (JSON.stringify(latest) === JSON.stringify(models)) return;
    models = latest;
    changed.fire();
    // The editor lists a provider's models only once something has asked for them.
    vscode.lm.selectChatModels({ vendor: VENDOR }).then(undefined, () => undefined);
  });

  const provider: vscode.LanguageModelChatProvider<PickerModel> = {
    onDidChangeLanguageModelChatInformation: changed.event,
    provideLanguageModelChatInformation: () => (models.length > 0 ? models : refresh().then(() => models)),
    provideTokenCount: (_model, text) =>
      Promise.resolve(estimateTokens(typeof text === 'string' ? text : fromEditorMessage(text))),

    async provideLanguageModelChatResponse(model, messages, { tools = [], toolMode, modelOptions }, progress, token) {
      const call = randomUUID();
      const receipt = receipts.find(modelOptions);
      let reportedChars = 0;
      const reportText = (text: string) => {
        reportedChars += text.length;
        if (text !== '') progress.report(new vscode.LanguageModelTextPart(text));
      };
      const subscription = host.on('chat/text', (piece) => reportText(piece.call === call ? piece.text : ''));
      try {
        const params = {
          call,
          model: model.id,
          target: receipt?.target ?? host.target(),
          messages: messages.flatMap(fromEditorMessage),
          tools: tools.map(({ name, description, inputSchema }) => ({
            name,
            description,
            schema: inputSchema && { ...inputSchema },
          })),
          mustCallTool: toolMode === vscode.LanguageModelChatToolMode.Required,
          maxOutputTokens: model.maxOutputTokens,
        };
        const reply = await host.request('chat/complete', params, receipt?.signal ?? toAbortSignal(token));
        if (receipt) addReply(receipt, reply);
        reportText(reply.text.slice(reportedChars));
        for (const { id, name, input } of reply.calls)
          progress.report(new vscode.LanguageModelToolCallPart(id, name, input));
      } catch (error) {
        if (receipt) receipt.failure = failureOf(error);
        throw withFixInMessage(error);
      } finally {
        subscription.dispose();
      }
    },
  };
  host.context.subscriptions.push(
    changed,
    vscode.lm.registerLanguageModelChatProvider(VENDOR, provider),
    host.onConnect(refresh),
    host.on('status/changed', () => void refresh()),
  );
}

function toPickerModel({ name, model, baseUrl, contextTokens, prices }: ModelInfo): PickerModel {
  const maxOutputTokens = Math.min(MAX_OUTPUT_TOKENS, Math.floor(contextTokens / 4));
  const rates = prices
    ? `${formatUsd(prices.input)} in and ${formatUsd(prices.output)} out per million tokens`
    : 'no price on file';
  return {
    id: name,
    name,
    family: model,
    version: '1',
    detail: 'Waymark',
    tooltip: `${model} at ${new URL(baseUrl).host}, ${rates}`,
    maxInputTokens: contextTokens - maxOutputTokens,
    maxOutputTokens,
    capabilities: { toolCalling: true },
    isUserSelectable: true,
  };
}
