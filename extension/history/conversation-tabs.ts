import * as vscode from 'vscode';
import * as z from 'zod/mini';
import type { ConversationAddress, ToView, ConversationLocation } from '../../webview/shared/messages';
import { plainLabel } from '../plain-text';
import { connectWebview } from '../views/webview-bridge';
import type { WorkspaceHost } from '../workspace-host';

const VIEW_TYPE = 'waymark.conversation';
const Saved = z.object({ conversation: z.string(), cwd: z.string() });

interface Tab {
  panel: vscode.WebviewPanel;
  visit: ConversationLocation;
}

const idOf = ({ cwd, conversation }: ConversationAddress) => JSON.stringify([cwd, conversation]);

/** One editor tab for each open conversation. */
export class ConversationTabs {
  private readonly tabs = new Map<string, Tab>();

  constructor(private readonly host: WorkspaceHost) {
    host.context.subscriptions.push(
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: (panel, state) => {
          const { data: place } = Saved.safeParse(state);
          if (place) this.adopt(panel, place);
          else panel.dispose();
          return Promise.resolve();
        },
      }),
    );
  }

  /** The active tab's conversation. */
  active(): ConversationAddress | undefined {
    return [...this.tabs.values()].find(({ panel }) => panel.active)?.visit;
  }

  /** `visit` names the conversation by its key. */
  open(title: string, visit: ConversationLocation, preserveFocus = false): void {
    const tab = this.tabs.get(idOf(visit));
    if (tab) {
      tab.visit = visit;
      tab.panel.reveal(undefined, preserveFocus);
      deliver(tab);
      return;
    }
    const where = { viewColumn: vscode.ViewColumn.Active, preserveFocus };
    const options = { enableFindWidget: true, retainContextWhenHidden: true };
    this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, plainLabel(title), where, options), visit);
  }

  close(place: ConversationAddress): void {
    this.tabs.get(idOf(place))?.panel.dispose();
  }

  private adopt(panel: vscode.WebviewPanel, visit: ConversationLocation): void {
    // After a reload the editor restores a tab only when it is shown, so a duplicate may be open by then.
    this.close(visit);
    const tab = { panel, visit };
    this.tabs.set(idOf(visit), tab);
    panel.iconPath = vscode.Uri.joinPath(this.host.context.extensionUri, 'extension/media/icon.png');
    const subscription = connectWebview(this.host, panel, 'conversation', () => deliver(tab));
    panel.onDidDispose(() => {
      subscription.dispose();
      if (this.tabs.get(idOf(visit)) === tab) this.tabs.delete(idOf(visit));
    });
  }
}

function deliver({ panel, visit }: Tab): void {
  void panel.webview.postMessage({ type: 'visit', visit } satisfies ToView);
}
