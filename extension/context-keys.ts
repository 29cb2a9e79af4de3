import * as vscode from 'vscode';
import type { Status } from '../sidecar/protocol/sidecar';

/** The keys that the manifest's `when` clauses read. */
export class ContextKeys {
  private readonly last = new Map<string, unknown>();

  set(status: Status | undefined, recall: boolean): void {
    const keys = {
      'waymark.on': status?.on === true,
      'waymark.recall': status?.on === true && recall,
      'waymark.runControls': status?.run?.controls.join(' '),
    };
    for (const [key, value] of Object.entries(keys)) {
      if (this.last.get(key) !== value) void vscode.commands.executeCommand('setContext', key, value);
      this.last.set(key, value);
    }
  }
}
