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
import { askAgain, askForChange, askForModel, askForPrices } from './model-questions';

const SeatArgument = z.object({ seat: z.enum(['primary', 'secondary']) });
const ModelArgument = z.object({ name: z.string(), field: z.optional(z.string()) });

const testButton = (name: string) => ({ label: 'Test It', command: 'waymark.testModel', argument: { name } });

/** An item with no seat adds a model. */
type SeatItem = vscode.QuickPickItem & { seat?: string };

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
    async chooseDistiller(argument) {
      const seat = SeatArgument.safeParse(argument).data?.seat ?? 'primary';
      const title = seat === 'primary' ? 'Choose a distiller' : 'Choose a distiller for when the Primary seat is empty';
      const placeHolder = 'A model is sent scrubbed turns and related notes';
      const chosen = await answerOrCancel(
        vscode.window.showQuickPick(await seatItems(host, seat), { title, placeHolder }),
      );
      const name = chosen.seat ?? (await addModel()).name;
      await host.request('models/seat', { seat, name });
      const owed = host.status()?.on ? (host.status()?.owed ?? 0) : 0;
      if (name !== 'none' && owed > 0) {
        notify(`${seatName(name)} is seated, and ${plural(owed, 'conversation')} can be ingested.`, {
          label: 'Ingest',
          command: 'waymark.ingest',
        });
      } else if (chosen.seat === undefined) notify(`${name} is seated.`, testButton(name));
    },

    async addModel() {
      const { name } = await addModel();
      notify(`Added ${name}.`, testButton(name));
    },

    async editModel(argument) {
      const model = await chooseModel(host, argument, 'Edit a model');
      const change = await askForChange(model, ModelArgument.safeParse(argument).data?.field);
      const { name } = await host.request('models/edit', change);
      const run = host.status()?.run;
      const runBlocked = run?.distiller === name && run.cause && (run.status === 'paused' || run.status === 'failed');
      notify(
        `Saved ${name}.`,
        runBlocked ? { label: 'Resume the Run', command: 'waymark.resumeRun' } : testButton(name),
      );
    },

    async testModel(argument) {
      const { name } = await chooseModel(host, argument, 'Test a model');
      const { elapsedMs, notes, bill } = await withProgress(`Testing ${name}`, (signal) =>
        host.request('models/test', { name }, signal),
      );
      notify(
        `${name} answered in ${formatDuration(elapsedMs)} with ${plural(notes, 'note')}, for ${describeBill(bill)}.`,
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

async function seatItems(host: Host, which: 'primary' | 'secondary'): Promise<SeatItem[]> {
  const [{ models, seats }, offered] = await Promise.all([host.request('models/list', {}), editorModels()]);
  const item = (seat: string, label: string, description: string): SeatItem => ({
    seat,
    label,
    description: `${plainLabel(description)}${seat === seats[which] ? ' $(check) current' : ''}`,
  });
  const group = (label: string, items: SeatItem[]) =>
    items.length > 0 ? [{ label, kind: vscode.QuickPickItemKind.Separator }, ...items] : [];
  return [
    item('builtin', '$(home) Built-in extractor', 'free and offline'),
    ...group(
      'Your models',
      models.map((model) => item(model.name, `$(server) ${plainLabel(model.name)}`, describePrices(model.prices))),
    ),
    ...group(
      'The editor’s models',
      offered.map(({ id, name, vendor }) =>
        item(`editor:${id}`, `$(sparkle) ${plainLabel(name)}`, `${vendor}, while a window is open`),
      ),
    ),
    ...group('', [
      { label: '$(add) Add a model…', description: 'with your own key or endpoint' },
      item('none', '$(circle-slash) Leave the seat empty', ''),
    ]),
  ];
}

/** Some editors have no language-model API. Waymark's own models are offered to the editor too, and are left out. */
async function editorModels(): Promise<vscode.LanguageModelChat[]> {
  const lm = vscode.lm as Partial<typeof vscode.lm> | undefined;
  return ((await lm?.selectChatModels?.()) ?? []).filter(({ vendor }) => vendor !== 'waymark');
}
