import * as vscode from 'vscode';
import type { WorkspaceHost } from '../workspace-host';
import { bridge } from './bridge';

const VIEW_TYPE = 'waymark.panel';

/** The one Project panel of a window. All that it shows lives in the sidecar, so closing it loses nothing. */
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
    // A tab from before a reload is revived only when it is looked at, by which time another may be open.
    this.panel?.dispose();
    this.panel = panel;
    panel.iconPath = vscode.Uri.joinPath(this.host.context.extensionUri, 'extension/media/icon.png');
    const subscription = bridge(this.host, panel, 'panel');
    panel.onDidDispose(() => {
      subscription.dispose();
      if (this.panel === panel) this.panel = undefined;
    });
  }
}
