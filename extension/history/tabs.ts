import * as vscode from 'vscode';
import * as z from 'zod/mini';
import type { ConversationPlace, ToView, Visit } from '../../webview/shared/messages';
import { plainLabel } from '../plain-text';
import { bridge } from '../views/bridge';
import type { WorkspaceHost } from '../workspace-host';

const VIEW_TYPE = 'waymark.conversation';
const Saved = z.object({ conversation: z.string(), cwd: z.string() });

interface Tab {
  panel: vscode.WebviewPanel;
  visit: Visit;
}

const idOf = ({ cwd, conversation }: ConversationPlace) => JSON.stringify([cwd, conversation]);

/** An editor tab for each open conversation. All that one shows lives in the sidecar, so closing it loses nothing. */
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

  /** The conversation of the tab that the person is in. */
  active(): ConversationPlace | undefined {
    return [...this.tabs.values()].find(({ panel }) => panel.active)?.visit;
  }

  /** `visit` names the conversation by its key. */
  open(title: string, visit: Visit, preserveFocus = false): void {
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

  close(place: ConversationPlace): void {
    this.tabs.get(idOf(place))?.panel.dispose();
  }

  private adopt(panel: vscode.WebviewPanel, visit: Visit): void {
    // A tab from before a reload is revived only when it is looked at, by which time another may be open.
    this.close(visit);
    const tab = { panel, visit };
    this.tabs.set(idOf(visit), tab);
    panel.iconPath = vscode.Uri.joinPath(this.host.context.extensionUri, 'extension/media/icon.png');
    const subscription = bridge(this.host, panel, 'conversation', () => deliver(tab));
    panel.onDidDispose(() => {
      subscription.dispose();
      if (this.tabs.get(idOf(visit)) === tab) this.tabs.delete(idOf(visit));
    });
  }
}

function deliver({ panel, visit }: Tab): void {
  void panel.webview.postMessage({ type: 'visit', visit } satisfies ToView);
}
