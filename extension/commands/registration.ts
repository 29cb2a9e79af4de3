import * as vscode from 'vscode';
import { failureOf, WaymarkError } from '../../sidecar/protocol/errors';
import type { Target } from '../../sidecar/protocol/method-schema';
import type { ChatAvailability } from '../chat/availability';
import type { Documents } from '../views/documents';
import type { MemoryView } from '../views/memory-view';
import type { ProjectPanel } from '../views/project-panel';
import type { Walkthrough } from '../walkthrough';
import type { WorkspaceHost } from '../workspace-host';
import { notifyProblem } from './dialogs';

export interface ExtensionParts {
  host: WorkspaceHost;
  chat: ChatAvailability;
  memoryView: MemoryView;
  panel: ProjectPanel;
  documents: Documents;
  walkthrough: Walkthrough;
}

/** Commands by id, without the `waymark.` prefix. Any extension can run one, so each validates its argument. */
export type Commands = Record<string, (argument: unknown) => unknown>;

/** Registers commands. A failure is shown as a notification with its fix, and a cancellation is ignored. */
export function registerCommands({ context, log }: WorkspaceHost, commands: Commands): void {
  for (const [name, run] of Object.entries(commands)) {
    const guarded = async (argument: unknown) => {
      try {
        return await run(argument);
      } catch (error) {
        const failure = failureOf(error);
        if (failure.code === 'cancelled') return undefined;
        log.error(`waymark.${name} failed: ${failure.code}`);
        notifyProblem(failure, vscode.window.showErrorMessage);
        return undefined;
      }
    };
    context.subscriptions.push(vscode.commands.registerCommand(`waymark.${name}`, guarded));
  }
}

export function requireTarget(host: WorkspaceHost): Target {
  const target = host.target();
  if (!target) throw new WaymarkError('bad-usage', 'Memory belongs to a project. Open a folder first.');
  return target;
}
