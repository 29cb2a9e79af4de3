import { relative } from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { WaymarkError } from '../../sidecar/protocol/errors';
import {
  instructionNameProblem,
  GLOBAL_INSTRUCTION,
  type Instruction,
  type InstructionMode,
} from '../../sidecar/protocol/instructions';
import { requireTarget, type Commands } from '../commands/registration';
import { answerOrCancel, askText, confirm } from '../commands/dialogs';
import type { WorkspaceHost } from '../workspace-host';
import { shorten } from '../../sidecar/text/shorten';

const TOOLTIP_CHARS = 500;
const Named = z.object({ name: z.string() });
const MODES = [
  { label: 'Automatic', detail: 'Always in the model’s context', mode: 'automatic' },
  { label: 'Manual', detail: 'Pulled into a chat with /instruction', mode: 'manual' },
] as const;

/** A placeholder row for the global instruction, until its file exists. */
const NO_GLOBAL: Instruction = { name: GLOBAL_INSTRUCTION, mode: 'automatic', path: '', text: '' };

/** The Instructions pane. Each row opens a Markdown file in an ordinary editor. */
export function registerInstructionsView(host: WorkspaceHost): void {
  const changed = new vscode.EventEmitter<undefined>();
  let shown: Instruction[] = [];
  async function read(): Promise<Instruction[]> {
    const target = vscode.workspace.isTrusted ? host.target() : undefined;
    if (!target) return [];
    const { instructions } = await host.request('instructions/list', { target });
    return instructions[0]?.name === GLOBAL_INSTRUCTION ? instructions : [NO_GLOBAL, ...instructions];
  }
  const view = vscode.window.createTreeView<Instruction>('waymark.instructions', {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getChildren: async () => (shown = await read()),
      getTreeItem: toTreeItem,
    },
  });
  /** Redraws only on a real change, since status events are frequent. The status bar reports a lost sidecar. */
  async function refresh() {
    const now = view.visible ? await read().catch(() => shown) : shown;
    if (JSON.stringify(now) !== JSON.stringify(shown)) changed.fire(undefined);
  }
  host.context.subscriptions.push(
    changed,
    view,
    view.onDidChangeVisibility(refresh),
    host.onStatus(refresh),
    vscode.workspace.onDidSaveTextDocument(refresh),
  );
}

function toTreeItem(instruction: Instruction): vscode.TreeItem {
  const { name, mode, text, problem } = instruction;
  const global = name === GLOBAL_INSTRUCTION && !problem;
  const about = global ? 'every project' : mode;
  const row = new vscode.TreeItem(global ? 'Global' : name);
  row.description = problem ? 'not being sent' : text === '' ? `${about} · empty` : about;
  row.tooltip = problem ?? (shorten(text, TOOLTIP_CHARS) || undefined);
  row.iconPath = problem
    ? new vscode.ThemeIcon('warning', new vscode.ThemeColor('problemsWarningIcon.foreground'))
    : new vscode.ThemeIcon(global ? 'globe' : mode === 'automatic' ? 'pinned' : 'checklist');
  row.contextValue = name === GLOBAL_INSTRUCTION ? 'global' : mode;
  row.command = { command: 'waymark.editInstruction', title: 'Edit', arguments: [{ name }] };
  return row;
}

export function instructionCommands(host: WorkspaceHost): Commands {
  const list = async () => (await host.request('instructions/list', { target: requireTarget(host) })).instructions;

  async function resolveName(argument: unknown, title: string, offered: (all: Instruction[]) => Instruction[]) {
    const given = Named.safeParse(argument).data?.name;
    if (given !== undefined) return given;
    const items = offered(await list()).map(({ name, mode }) => ({ label: name, description: mode }));
    if (items.length === 0) throw new WaymarkError('not-found', 'This project has no such instruction.');
    return (await answerOrCancel(vscode.window.showQuickPick(items, { title }))).label;
  }

  async function edit(name: string, mode?: InstructionMode): Promise<void> {
    const { path } = await host.request('instructions/set', { target: requireTarget(host), name, mode });
    const document = await vscode.workspace.openTextDocument(vscode.Uri.file(path));
    const { end } = document.lineAt(document.lineCount - 1).range;
    await vscode.window.showTextDocument(document, { selection: new vscode.Range(end, end) });
  }

  const setMode = (mode: InstructionMode) => async (argument: unknown) => {
    const others = (all: Instruction[]) => all.filter((one) => one.mode !== mode && one.name !== GLOBAL_INSTRUCTION);
    const name = await resolveName(argument, `Make an instruction ${mode}`, others);
    // The mode is a line of the file, so unsaved text goes to the disk first.
    const path = (await list()).find((one) => one.name === name)?.path;
    await vscode.workspace.textDocuments
      .find(({ uri, isDirty }) => isDirty && path !== undefined && relative(path, uri.fsPath) === '')
      ?.save();
    await host.request('instructions/set', { target: requireTarget(host), name, mode });
  };

  return {
    editInstruction: async (argument) =>
      edit(
        await resolveName(argument, 'Edit an instruction', (all) => [
          NO_GLOBAL,
          ...all.filter(({ name }) => name !== GLOBAL_INSTRUCTION),
        ]),
      ),
    makeInstructionAutomatic: setMode('automatic'),
    makeInstructionManual: setMode('manual'),

    async newInstruction() {
      const title = 'New instruction';
      const taken = new Set([GLOBAL_INSTRUCTION, ...(await list()).map(({ name }) => name.toLowerCase())]);
      const name = await askText(title, 'A short name for it, such as code-review', {
        validateInput: (text) =>
          taken.has(text.trim().toLowerCase()) ? 'That name is taken.' : instructionNameProblem(text.trim()),
      });
      await edit(name, (await answerOrCancel(vscode.window.showQuickPick(MODES, { title }))).mode);
    },

    async deleteInstruction(argument) {
      const name = await resolveName(argument, 'Delete an instruction', (all) => all);
      await confirm(`Delete the instruction "${name}"?`, 'Its file is removed for good.', 'Delete');
      await host.request('instructions/remove', { target: requireTarget(host), name });
    },
  };
}
