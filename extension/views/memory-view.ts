import * as vscode from 'vscode';
import type { LibraryDestination, ToView } from '../../webview/shared/messages';
import type { WorkspaceHost } from '../workspace-host';
import { connectWebview } from './webview-bridge';

const PANES = ['trail', 'library', 'history'] as const;
type Pane = (typeof PANES)[number];

/** The webview panes in the activity bar: the Memory view's trail and library, and the History view's list. */
export class MemoryView {
  /** The webviews whose scripts are listening. */
  private readonly listening = new Map<Pane, vscode.Webview>();
  private readonly waiting = new Map<Pane, ToView>();

  constructor(private readonly host: WorkspaceHost) {
    for (const name of PANES) {
      host.context.subscriptions.push(
        vscode.window.registerWebviewViewProvider(
          `waymark.${name}`,
          { resolveWebviewView: (view) => this.resolve(name, view) },
          // An edit in progress, a selection and a scroll position all survive a look at another view.
          { webviewOptions: { retainContextWhenHidden: true } },
        ),
      );
    }
  }

  /** Brings the library into view, at a note or a filter. */
  showInLibrary(destination: LibraryDestination): Promise<void> {
    return this.show('library', { type: 'go', destination });
  }

  /** Starts renaming a conversation in its row of the history. */
  rename(conversation: string): Promise<void> {
    return this.show('history', { type: 'rename', conversation });
  }

  private async show(name: Pane, message: ToView): Promise<void> {
    this.waiting.set(name, message);
    await vscode.commands.executeCommand(`waymark.${name}.focus`);
    this.deliver(name);
  }

  private resolve(name: Pane, view: vscode.WebviewView): void {
    const { host } = this;
    const { webview } = view;
    const describe = () =>
      (view.description = host.folders.all().length > 1 ? host.folders.inFocus()?.name : undefined);
    const subscriptions = vscode.Disposable.from(
      host.folders.onChange(describe),
      connectWebview(host, view, name, () => {
        this.listening.set(name, webview);
        this.deliver(name);
      }),
    );
    describe();
    view.onDidDispose(() => {
      subscriptions.dispose();
      if (this.listening.get(name) === webview) this.listening.delete(name);
    });
  }

  private deliver(name: Pane): void {
    const [webview, message] = [this.listening.get(name), this.waiting.get(name)];
    if (!webview || !message) return;
    void webview.postMessage(message);
    this.waiting.delete(name);
  }
}
