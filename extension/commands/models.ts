import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { failureOf, WaymarkError } from '../../sidecar/protocol/errors';
import type { ModelInfo } from '../../sidecar/protocol/models';
import { describeBill, formatDuration, plural } from '../../sidecar/wording/format';
import { describePrices, seatName } from '../../webview/shared/labels';
import type { Host } from '../host';
import { plainLabel } from '../plain-text';
import type { Commands, ExtensionParts } from './registration';
import { answerOrCancel, confirm, notify, withProgress } from './dialogs';
import { chooseDistiller, testButton } from './choose-distiller';
import { chooseEmbedder } from './choose-embedder';
import { changeDailyCap } from './daily-cap';
import { askAgain, askForChange, askForModel, askForPrices } from './model-questions';

const ModelArgument = z.object({ name: z.string(), field: z.optional(z.string()) });

export function modelCommands({ host }: ExtensionParts): Commands {
  async function addModel(): Promise<ModelInfo> {
    const model = await defineModel();
    // The model is added by now, so closing this question only skips it.
    const prices = model.prices ? undefined : await askForPrices(model).catch(() => undefined);
    return prices ? host.request('models/edit', prices) : model;
  }

  async function defineModel(): Promise<ModelInfo> {
    for (let fields = await askForModel(); ;) {
      try {
        return await host.request('models/add', fields);
      } catch (error) {
        const amended = await askAgain(fields, failureOf(error));
        if (!amended) throw error;
        fields = { ...fields, ...amended };
      }
    }
  }

  return {
    chooseDistiller: (argument) => chooseDistiller(host, argument, addModel),

    chooseEmbedder: () => chooseEmbedder(host, addModel),
    changeCap: () => changeDailyCap(host),

    async addModel() {
      const { name } = await addModel();
      notify(`Added ${name}.`, testButton(name));
    },

    async editModel(argument) {
      const model = await chooseModel(host, argument, 'Edit a model');
      const change = await askForChange(model, ModelArgument.safeParse(argument).data?.field);
      const { name, prices } = await host.request('models/edit', change);
      const run = host.status()?.run;
      const waits = run?.distiller === name && run.controls.some((one) => one === 'resume' || one === 'continue');
      notify(
        `Saved ${name}${change.priceIn === undefined ? '' : `: ${describePrices(prices)}`}.`,
        waits ? { label: 'Resume the Run', command: 'waymark.resumeRun' } : testButton(name),
      );
    },

    async testModel(argument) {
      const name = await chooseTestable(host, argument);
      const { elapsedMs, notes, bill } = await withProgress(`Testing ${seatName(name)}`, (signal) =>
        host.request('models/test', { name }, signal),
      );
      notify(
        `${seatName(name)} answered in ${formatDuration(elapsedMs)} with ${plural(notes, 'note')}, for ${describeBill(bill)}.`,
      );
    },

    async removeModel(argument) {
      const { name, seats } = await chooseModel(host, argument, 'Remove a model');
      const seated = seats.length > 0 ? ' It holds a seat, so walks stop until you choose another distiller.' : '';
      await confirm(`Remove ${name}?`, `Any key stored for it is deleted.${seated}`, 'Remove');
      await host.request('models/remove', { name });
    },
  };
}

async function chooseModel(host: Host, argument: unknown, title: string): Promise<ModelInfo> {
  const { models } = await host.request('models/list', {});
  const named = models.find(({ name }) => name === ModelArgument.safeParse(argument).data?.name);
  if (named) return named;
  if (models.length === 0) throw new WaymarkError('not-found', 'There are no models yet.', { action: 'add-model' });
  const items = models.map((model) => ({ label: plainLabel(model.name), description: plainLabel(model.model), model }));
  return (await answerOrCancel(vscode.window.showQuickPick(items, { title }))).model;
}

/** A model, or an agent that holds a seat. */
async function chooseTestable(host: Host, argument: unknown): Promise<string> {
  const { models, agents } = await host.request('models/list', {});
  const all = [...agents, ...models];
  if (agents.length === 0) return (await chooseModel(host, argument, 'Test a model')).name;
  const named = all.find(({ name }) => name === ModelArgument.safeParse(argument).data?.name);
  const items = all.map(({ name, model }) => ({
    label: plainLabel(seatName(name)),
    description: plainLabel(model),
    name,
  }));
  return (named ?? (await answerOrCancel(vscode.window.showQuickPick(items, { title: 'Test a model' })))).name;
}
