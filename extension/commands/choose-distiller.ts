import * as vscode from 'vscode';
import * as z from 'zod/mini';
import type { AgentOffer } from '../../sidecar/protocol/agent-seats';
import { parseAgentSeat, type AgentSeat } from '../../sidecar/protocol/seat-agents';
import { describeRedoOffer } from '../../sidecar/wording/agent-seats';
import { plural } from '../../sidecar/wording/format';
import { describePrices, seatName } from '../../webview/shared/labels';
import type { Host } from '../host';
import { plainLabel } from '../plain-text';
import { answerOrCancel, askText, notify, withProgress } from './dialogs';

const SeatArgument = z.object({ seat: z.enum(['primary', 'secondary']), changeModelOf: z.optional(z.string()) });

export const testButton = (name: string) => ({ label: 'Test It', command: 'waymark.testModel', argument: { name } });

/** An item with no seat adds a model. */
type SeatItem = vscode.QuickPickItem & { seat?: string };

export async function chooseDistiller(host: Host, argument: unknown, addModel: () => Promise<{ name: string }>) {
  const { seat = 'primary', changeModelOf = '' } = SeatArgument.safeParse(argument).data ?? {};
  const seated = parseAgentSeat(changeModelOf);
  const chosen = seated ? await askForAgentModel(seated) : await pickSeat(host, seat);
  const name = chosen ?? (await addModel()).name;
  const isAgent = parseAgentSeat(name) !== undefined;
  const fill = (signal?: AbortSignal) => host.request('models/seat', { seat, name }, signal);
  await (isAgent ? withProgress(`Checking ${seatName(name)}`, fill) : fill());

  const owed = host.status()?.on ? (host.status()?.owed ?? 0) : 0;
  if (name !== 'none' && owed > 0) {
    const next =
      owed === host.status()?.conversations
        ? { label: 'Preview the Notes', command: 'waymark.previewNotes' }
        : { label: 'Ingest', command: 'waymark.ingest' };
    notify(`${seatName(name)} is seated, and ${plural(owed, 'conversation')} can be ingested.`, next);
  } else if (isAgent || chosen === undefined) notify(`${seatName(name)} is seated.`, testButton(name));
  await offerRedo(host);
}

/** Makes the one-time offer to redo the built-in extractor's work, and returns whether one was due. */
export async function offerRedo(host: Host): Promise<boolean> {
  const target = host.target();
  const offer = target && (await host.request('run/offerRedo', { target }).catch(() => undefined));
  const redo = { label: 'Redo…', command: 'waymark.ingest', argument: { redo: true, onlyBuiltin: true } };
  if (offer?.plan) notify(describeRedoOffer(offer.plan), redo);
  return Boolean(offer?.plan);
}

async function pickSeat(host: Host, seat: 'primary' | 'secondary'): Promise<string | undefined> {
  const title = seat === 'primary' ? 'Choose a distiller' : 'Choose a distiller for when the Primary seat is empty';
  const placeHolder = 'A model is sent scrubbed turns and related notes';
  return (await answerOrCancel(vscode.window.showQuickPick(seatItems(host, seat), { title, placeHolder }))).seat;
}

async function askForAgentModel({ agent, model }: AgentSeat): Promise<string> {
  const nameWith = (id: string) => (id.trim() ? `agent:${agent}:${id.trim()}` : `agent:${agent}`);
  const validateInput = (id: string) => (parseAgentSeat(nameWith(id)) ? undefined : 'That is not a model’s id.');
  const prompt = 'The model’s id, as the agent names it. Leave it empty for the agent’s small model.';
  return nameWith(await askText(`The model of ${seatName(`agent:${agent}`)}`, prompt, { value: model, validateInput }));
}

async function seatItems(host: Host, which: 'primary' | 'secondary'): Promise<SeatItem[]> {
  const [{ models, seats }, { agents }, offered] = await Promise.all([
    host.request('models/list', {}),
    host.request('models/agents', {}),
    editorModels(),
  ]);
  const item = (seat: string, label: string, description: string): SeatItem => ({
    seat,
    label,
    description: `${plainLabel(description)}${seat === seats[which] ? ' $(check) current' : ''}`,
  });
  const group = (label: string, items: SeatItem[]) =>
    items.length > 0 ? [{ label, kind: vscode.QuickPickItemKind.Separator }, ...items] : [];
  const agentItem = ({ name, agent, ready, problem }: AgentOffer): SeatItem => ({
    // A seated agent keeps the model that was chosen for it.
    ...item(
      parseAgentSeat(seats[which])?.agent === agent ? seats[which] : name,
      `$(${ready ? 'terminal' : 'warning'}) ${seatName(name)}`,
      ready ? 'needs no key, and draws on your plan’s limits' : 'not ready',
    ),
    detail: plainLabel(ready ? `Paid for by ${ready.account}` : problem.message),
  });
  return [
    ...group('Your agents', agents.filter(({ ready }) => ready).map(agentItem)),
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
    ...group('Agents that need attention', agents.filter(({ problem }) => problem).map(agentItem)),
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
