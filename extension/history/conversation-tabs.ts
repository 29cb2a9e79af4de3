import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { conversationTabLabel } from '../../webview/shared/labels';
import type { ConversationAddress, ToView, ConversationLocation } from '../../webview/shared/messages';
import { plainLabel } from '../plain-text';
import { connectWebview } from '../views/webview-bridge';
import type { WorkspaceHost } from '../workspace-host';

const VIEW_TYPE = 'waymark.conversation';
const Saved = z.object({ conversation: z.string(), cwd: z.string(), preview: z.optional(z.boolean()) });

interface Tab {
  panel: vscode.WebviewPanel;
  visit: ConversationLocation;
}

/**
 * One editor tab for each open conversation. The editor gives a webview no preview mode, so this class keeps one: a
 * single tab shows each previewed conversation in turn, until the user keeps it.
 */
export class ConversationTabs {
  private readonly tabs = new Set<Tab>();

  constructor(private readonly host: WorkspaceHost) {
    host.context.subscriptions.push(
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: (panel, state) => {
          const { data: place } = Saved.safeParse(state);
          // The editor restores a tab only when it is shown, so another preview may be open by then.
          if (place) this.adopt(panel, { ...place, preview: place.preview && !this.preview() });
          else panel.dispose();
          return Promise.resolve();
        },
      }),
      vscode.window.tabGroups.onDidChangeTabs(({ changed }) => {
        const preview = this.preview();
        if (preview && changed.some(({ isPinned, label }) => isPinned && label === preview.panel.title))
          this.keep(preview.visit);
      }),
    );
  }

  /** The active tab's conversation. */
  active(): ConversationAddress | undefined {
    const visit = [...this.tabs].find(({ panel }) => panel.active)?.visit;
    return visit && { conversation: visit.conversation, cwd: visit.cwd };
  }

  /** `wanted` names the conversation by its key. A tab that has been kept never becomes a preview again. */
  open(title: string, wanted: ConversationLocation, preserveFocus = false): void {
    const own = this.find(wanted);
    const previews = vscode.workspace.getConfiguration('workbench.editor').get<boolean>('enablePreview', true);
    const visit = { ...wanted, preview: wanted.preview && previews && (!own || own.visit.preview) };
    const tab = own ?? (visit.preview ? this.preview() : undefined);
    if (tab) {
      tab.visit = visit;
      tab.panel.reveal(undefined, preserveFocus);
      deliver(tab);
      return;
    }
    const where = { viewColumn: vscode.ViewColumn.Active, preserveFocus };
    const options = { enableFindWidget: true, retainContextWhenHidden: true };
    const label = plainLabel(conversationTabLabel(title, visit.preview));
    this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, label, where, options), visit);
  }

  /** Makes a preview an ordinary tab. */
  keep(place: ConversationAddress): void {
    const tab = this.find(place);
    if (!tab) return;
    tab.visit = { conversation: place.conversation, cwd: place.cwd };
    deliver(tab);
  }

  close(place: ConversationAddress): void {
    this.find(place)?.panel.dispose();
  }

  private find({ cwd, conversation }: ConversationAddress): Tab | undefined {
    return [...this.tabs].find(({ visit }) => visit.cwd === cwd && visit.conversation === conversation);
  }

  private preview(): Tab | undefined {
    return [...this.tabs].find(({ visit }) => visit.preview);
  }

  private adopt(panel: vscode.WebviewPanel, visit: ConversationLocation): void {
    // After a reload the editor restores a tab only when it is shown, so a duplicate may be open by then.
    this.close(visit);
    const tab = { panel, visit };
    this.tabs.add(tab);
    panel.iconPath = vscode.Uri.joinPath(this.host.context.extensionUri, 'extension/media/icon.png');
    const subscription = connectWebview(this.host, panel, 'conversation', () => deliver(tab));
    panel.onDidDispose(() => {
      subscription.dispose();
      this.tabs.delete(tab);
    });
  }
}

function deliver({ panel, visit }: Tab): void {
  void panel.webview.postMessage({ type: 'visit', visit } satisfies ToView);
}
