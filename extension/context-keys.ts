import * as vscode from 'vscode';
import type { Status } from '../sidecar/protocol/sidecar';

/** The ids of the walkthrough steps that are already complete. */
export function stepsDone(status: Status | undefined): string[] {
  return [
    ...(status?.on ? ['consent'] : []),
    ...(Object.values(status?.seats ?? {}).some((seat) => seat !== 'none') ? ['distiller'] : []),
    ...(status?.notes || status?.episodes ? ['history'] : []),
  ];
}

/** The keys that the manifest's `when` clauses and the walkthrough read. */
export class ContextKeys {
  private readonly last = new Map<string, unknown>();

  set(status: Status | undefined, recall: boolean): void {
    const done = stepsDone(status);
    const keys = {
      'waymark.on': done.includes('consent'),
      'waymark.recall': status?.on === true && recall,
      'waymark.seated': done.includes('distiller'),
      'waymark.hasNotes': done.includes('history'),
      'waymark.runActive': status?.run?.active === true,
      'waymark.runStatus': status?.run?.status,
    };
    for (const [key, value] of Object.entries(keys)) {
      if (this.last.get(key) !== value) void vscode.commands.executeCommand('setContext', key, value);
      this.last.set(key, value);
    }
  }
}
