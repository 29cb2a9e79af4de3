import * as vscode from 'vscode';

const SCHEME = 'waymark';
/** Plain text, for which the manifest turns word wrap on. */
const LANGUAGE = 'waymark-text';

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

  /** `line`, counted from zero, is selected and scrolled to. */
  async show(title: string, text: string, line?: number): Promise<void> {
    const query = String(++this.opened);
    this.texts.set(query, text);
    const path = title.replace(/[\\/\s]+/g, ' ').trim();
    const opened = await vscode.workspace.openTextDocument(vscode.Uri.from({ scheme: SCHEME, path, query }));
    const document = await vscode.languages.setTextDocumentLanguage(opened, LANGUAGE);
    // Changing a document's language closes it under the old one, which drops its text here.
    this.texts.set(query, text);
    const selection = line === undefined ? undefined : document.lineAt(line).range;
    const editor = await vscode.window.showTextDocument(document, { preview: true, selection });
    if (selection) editor.revealRange(selection, vscode.TextEditorRevealType.AtTop);
  }
}
