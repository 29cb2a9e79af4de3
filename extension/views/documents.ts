import * as vscode from 'vscode';

const SCHEME = 'waymark';

/** Read-only plain-text documents, which are never written to disk and in which no markup is read. */
export class Documents {
  private readonly texts = new Map<string, string>();
  private opened = 0;

  constructor({ subscriptions }: vscode.ExtensionContext) {
    subscriptions.push(
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
        provideTextDocumentContent: ({ query }) => this.texts.get(query) ?? 'This page has expired. Open it again.',
      }),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === SCHEME && this.texts.delete(uri.query)),
    );
  }

  /** `lines` are the first and last to select and scroll to, counted from zero. */
  async show(title: string, text: string, lines?: [first: number, last: number]): Promise<void> {
    const query = String(++this.opened);
    this.texts.set(query, text);
    const path = `${title.replace(/[\\/\s]+/g, ' ').trim()}.txt`;
    const editor = await vscode.window.showTextDocument(vscode.Uri.from({ scheme: SCHEME, path, query }), {
      preview: true,
    });
    if (!lines) return;
    const range = editor.document.validateRange(new vscode.Range(lines[0], 0, lines[1], Number.MAX_SAFE_INTEGER));
    editor.selection = new vscode.Selection(range.end, range.start);
    editor.revealRange(range, vscode.TextEditorRevealType.AtTop);
  }
}
