import * as vscode from 'vscode';
import type { WorkspaceHost } from '../workspace-host';
import { connectWebview } from './webview-bridge';

const VIEW_TYPE = 'waymark.panel';

/** A window's single Project panel. */
export class ProjectPanel {
  private panel?: vscode.WebviewPanel;

  constructor(private readonly host: WorkspaceHost) {
    host.context.subscriptions.push(
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: (panel) => {
          this.adopt(panel);
          return Promise.resolve();
        },
      }),
    );
  }

  open(): void {
    if (this.panel) this.panel.reveal();
    else
      this.adopt(
        vscode.window.createWebviewPanel(VIEW_TYPE, 'Waymark', vscode.ViewColumn.Active, { enableFindWidget: true }),
      );
  }

  private adopt(panel: vscode.WebviewPanel): void {
    // After a reload the editor restores a tab only when it is shown, so a duplicate may be open by then.
    this.panel?.dispose();
    this.panel = panel;
    panel.iconPath = vscode.Uri.joinPath(this.host.context.extensionUri, 'extension/media/icon.png');
    const subscription = connectWebview(this.host, panel, 'panel');
    panel.onDidDispose(() => {
      subscription.dispose();
      if (this.panel === panel) this.panel = undefined;
    });
  }
}
