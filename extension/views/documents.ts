import * as vscode from 'vscode';

const SCHEME = 'waymark';
/** Plain text, for which the manifest turns word wrap on. */
const LANGUAGE = 'waymark-text';

/** Read-only, in-memory documents, shown as plain text. */
export class Documents {
  private readonly pages = new Map<string, { text: string; lenses?: vscode.CodeLens[] }>();
  private opened = 0;

  constructor({ subscriptions }: vscode.ExtensionContext) {
    subscriptions.push(
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
        provideTextDocumentContent: ({ query }) =>
          this.pages.get(query)?.text ?? 'This page has expired. Open it again.',
      }),
      vscode.languages.registerCodeLensProvider(
        { scheme: SCHEME },
        { provideCodeLenses: ({ uri }) => this.pages.get(uri.query)?.lenses },
      ),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === SCHEME && this.pages.delete(uri.query)),
    );
  }

  /** Shows a change that has not been made yet. */
  async showDiff(path: string, before: string, after: string): Promise<{ close: () => Thenable<unknown> }> {
    const [left, right] = [before, after].map((text) => {
      const query = String(++this.opened);
      this.pages.set(query, { text });
      return vscode.Uri.from({ scheme: SCHEME, path, query });
    });
    await vscode.commands.executeCommand('vscode.diff', left, right, `${path}: proposed change`);
    const isDiff = ({ input }: vscode.Tab) =>
      input instanceof vscode.TabInputTextDiff && input.modified.toString() === right?.toString();
    const { tabGroups } = vscode.window;
    return { close: () => tabGroups.close(tabGroups.all.flatMap(({ tabs }) => tabs).filter(isDiff)) };
  }

  /** `lenses` are buttons above lines. */
  async show(title: string, text: string, { lenses }: { lenses?: vscode.CodeLens[] }): Promise<void> {
    const query = String(++this.opened);
    this.pages.set(query, { text, lenses });
    const path = title.replace(/[\\/\s]+/g, ' ').trim();
    const opened = await vscode.workspace.openTextDocument(vscode.Uri.from({ scheme: SCHEME, path, query }));
    const document = await vscode.languages.setTextDocumentLanguage(opened, LANGUAGE);
    // Changing a document's language closes it under the old one, which drops its text here.
    this.pages.set(query, { text, lenses });
    await vscode.window.showTextDocument(document, { preview: true });
  }
}
