import * as vscode from 'vscode';
import { agentFiles } from '../../sidecar/connect/agent-files';
import { WaymarkError } from '../../sidecar/protocol/errors';
import { AGENTS } from '../../sidecar/protocol/kinds';
import type { SetupPreview, SetupState } from '../../sidecar/protocol/setup';
import { NO_CALLS, type SetupStep } from '../../sidecar/protocol/setup-steps';
import { describeBill, plural } from '../../sidecar/wording/format';
import {
  describeEmptyPreviews,
  describePreviewed,
  describePreviewPrice,
  listFindings,
} from '../../sidecar/wording/setup';
import { confirm, notify, notifyProblem, withProgress } from './dialogs';
import { requireTarget, type Commands, type ExtensionParts } from './registration';

export function setupCommands({ host, documents, walkthrough }: ExtensionParts): Commands {
  /** Takes an earlier step that is missing, and throws `cancelled` if the person does not finish it. */
  async function requireStep(step: SetupStep, command: string): Promise<SetupState> {
    const state = () => host.request('setup/state', { target: requireTarget(host) });
    if (!(await state()).done.includes(step)) await vscode.commands.executeCommand(command);
    const after = await state();
    if (!after.done.includes(step)) throw new WaymarkError('cancelled', 'Cancelled.');
    return after;
  }

  return {
    getStarted: () => walkthrough.open(),

    async showFindings() {
      const { name } = await requireStep('consent', 'waymark.turnOn');
      const [history, { agents }] = await withProgress('Looking for agents and history', (signal) =>
        Promise.all([
          host.request('setup/survey', { target: requireTarget(host) }, signal),
          host.request('agents/check', { files: AGENTS.map((agent) => agentFiles(agent)) }, signal),
        ]),
      );
      const findings = listFindings(history, agents).map((finding) => finding.join(': '));
      const detail = [findings.join('\n') || 'No agent, and no conversation.', ...history.warnings].join('\n\n');
      void vscode.window.showInformationMessage(`What was found for ${name}`, { modal: true, detail });
    },

    async previewNotes() {
      await requireStep('consent', 'waymark.turnOn');
      const { distiller } = await requireStep('distiller', 'waymark.chooseDistiller');
      const trial = { target: requireTarget(host), distiller: distiller ?? '' };
      const price = await withProgress('Pricing the preview', (signal) => host.request('setup/price', trial, signal));
      if (!price.preview) {
        const memory = { label: 'Show Memory', command: 'waymark.library.focus' };
        if (host.status()?.conversations === 0) notify('This project has no conversation to preview.');
        else notify('Conversations have been distilled here already, so there is no need for a preview.', memory);
        return;
      }
      const isPaid = price.preview.estimate.calls > 0;
      if (isPaid) await confirm('Preview the notes?', describePreviewPrice(price, price.preview), 'Preview');
      const preview = await withProgress('Distilling the preview', (signal) =>
        host.request('setup/preview', { ...trial, ...(!isPaid && NO_CALLS) }, signal),
      );
      await walkthrough.update();
      if (preview.failure) notifyProblem(preview.failure);
      if (preview.conversations.length === 0) return;
      const next = { title: `Distil all ${plural(price.owed, 'conversation')}…`, command: 'waymark.ingest' };
      const lenses = [new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), next)];
      await documents.show('Preview of the notes', previewText(preview, trial.distiller), { lenses });
    },
  };
}

function previewText({ conversations, bill }: SetupPreview, distiller: string): string {
  const sections = conversations
    .filter(({ notes }) => notes.length > 0)
    .map((one) =>
      [describePreviewed(one), ...one.notes.map(({ name, kind, body }) => `  + ${name} (${kind}): ${body}`)].join('\n'),
    );
  const paragraphs = [
    'None of these notes is kept until you distil your history.',
    ...sections,
    describeEmptyPreviews(conversations, distiller),
    bill.calls > 0 && `The preview cost ${describeBill(bill)}.`,
  ];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}
