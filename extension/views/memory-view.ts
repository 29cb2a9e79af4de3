import * as vscode from 'vscode';
import type { Destination, ToView } from '../../webview/shared/messages';
import type { WorkspaceHost } from '../workspace-host';
import { bridge } from './bridge';

/** The two panes of the Memory view in the activity bar: the trail, and the library below it. */
export class MemoryView {
  /** The library's webview, once its script is listening. */
  private library?: vscode.Webview;
  private waiting?: Destination;

  constructor(private readonly host: WorkspaceHost) {
    for (const name of ['trail', 'library'] as const) {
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
  async go(destination: Destination): Promise<void> {
    this.waiting = destination;
    await vscode.commands.executeCommand('waymark.library.focus');
    this.deliver();
  }

  private resolve(name: 'trail' | 'library', view: vscode.WebviewView): void {
    const { host } = this;
    const { webview } = view;
    const describe = () =>
      (view.description = host.folders.all().length > 1 ? host.folders.inFocus()?.name : undefined);
    const subscriptions = vscode.Disposable.from(
      host.folders.onChange(describe),
      bridge(host, view, name, () => {
        if (name === 'library') this.library = webview;
        this.deliver();
      }),
    );
    describe();
    view.onDidDispose(() => {
      subscriptions.dispose();
      if (this.library === webview) this.library = undefined;
    });
  }

  private deliver(): void {
    if (!this.library || !this.waiting) return;
    void this.library.postMessage({ type: 'go', destination: this.waiting } satisfies ToView);
    this.waiting = undefined;
  }
}
