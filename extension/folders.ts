import * as vscode from 'vscode';
import type { Target } from '../sidecar/protocol/method-schema';

/** Tracks the workspace's local folders. The one in focus holds the most recently active file. */
export class Folders implements vscode.Disposable {
  private chosen?: string;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;
  private readonly subscriptions = [
    this.changed,
    vscode.window.onDidChangeActiveTextEditor((editor) => this.follow(editor?.document.uri)),
    vscode.workspace.onDidChangeWorkspaceFolders(() => this.changed.fire()),
  ];

  constructor() {
    this.follow(vscode.window.activeTextEditor?.document.uri);
  }

  all(): vscode.WorkspaceFolder[] {
    return (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file');
  }

  inFocus(): vscode.WorkspaceFolder | undefined {
    return this.all().find(({ uri }) => uri.fsPath === this.chosen) ?? this.all()[0];
  }

  target(resource?: vscode.Uri): Target | undefined {
    const folder = this.containing(resource) ?? this.inFocus();
    return folder && { cwd: folder.uri.fsPath };
  }

  /** Moves the focus to the folder that holds a file. A file outside the workspace leaves it where it is. */
  follow(resource: vscode.Uri | undefined): void {
    const folder = this.containing(resource);
    if (!folder || folder.uri.fsPath === this.inFocus()?.uri.fsPath) return;
    this.chosen = folder.uri.fsPath;
    this.changed.fire();
  }

  dispose(): void {
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private containing(resource: vscode.Uri | undefined): vscode.WorkspaceFolder | undefined {
    return resource?.scheme === 'file' ? vscode.workspace.getWorkspaceFolder(resource) : undefined;
  }
}
