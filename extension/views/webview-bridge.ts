import { randomBytes } from 'node:crypto';
import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { failureOf } from '../../sidecar/protocol/errors';
import type { Params } from '../../sidecar/protocol/methods';
import {
  VIEW_COMMANDS,
  VIEW_METHODS,
  type FromView,
  type ToView,
  type ViewMethod,
  type ViewName,
} from '../../webview/shared/messages';
import { plainLabel } from '../plain-text';
import type { WorkspaceHost } from '../workspace-host';

const Message: z.ZodMiniType<FromView> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('title'), title: z.string() }),
  z.object({ type: z.literal('request'), id: z.number(), method: z.enum(VIEW_METHODS), params: z.unknown() }),
  z.object({
    type: z.literal('command'),
    id: z.number(),
    command: z.enum(VIEW_COMMANDS),
    argument: z.optional(z.unknown()),
  }),
]);

/** Loads a view into a webview, sends it the window's state, and forwards its requests and commands. */
export function connectWebview(
  host: WorkspaceHost,
  surface: vscode.WebviewView | vscode.WebviewPanel,
  name: ViewName,
  onReady?: () => void,
): vscode.Disposable {
  const { webview } = surface;
  const dist = vscode.Uri.joinPath(host.context.extensionUri, 'dist');
  let open = true;
  const post = (message: ToView) => void (open && webview.postMessage(message));

  function postState() {
    const [folder, target] = [host.folders.inFocus(), host.target()];
    post({
      type: 'state',
      state: {
        trusted: vscode.workspace.isTrusted,
        folder: folder && target && { name: folder.name, target },
        folders: host.folders.all().length,
        status: host.status(),
        problems: host.problems(),
        revision: host.revision,
        filesRevision: host.filesRevision,
      },
    });
  }

  /** A hidden view gets no updates, so it makes no requests. */
  function update() {
    if (surface.visible) postState();
  }

  async function receive(raw: unknown) {
    const { data: message } = Message.safeParse(raw);
    if (!message) {
      host.log.warn(`The ${name} view sent a message that is not allowed.`);
    } else if (message.type === 'ready') {
      postState();
      onReady?.();
    } else if (message.type === 'title') {
      surface.title = plainLabel(message.title);
    } else {
      try {
        const result: unknown = await (message.type === 'command'
          ? vscode.commands.executeCommand(
              message.command,
              ...(message.argument === undefined ? [] : [message.argument]),
            )
          : // The sidecar parses every method's params.
            host.request(message.method, message.params as Params<ViewMethod>));
        post({ type: 'answer', id: message.id, result });
      } catch (error) {
        post({ type: 'failure', id: message.id, failure: failureOf(error) });
      }
    }
  }

  webview.options = { enableScripts: true, enableForms: true, localResourceRoots: [dist] };
  webview.html = pageHtml(webview, dist, name);
  return vscode.Disposable.from(
    { dispose: () => (open = false) },
    webview.onDidReceiveMessage(receive),
    'onDidChangeVisibility' in surface ? surface.onDidChangeVisibility(update) : surface.onDidChangeViewState(update),
    host.onStatus(update),
    host.onWarnings(update),
    vscode.workspace.onDidGrantWorkspaceTrust(update),
  );
}

/** The policy allows our one script, style sheet and font: no image, no connection and nothing inline. */
function pageHtml(webview: vscode.Webview, dist: vscode.Uri, name: ViewName): string {
  const nonce = randomBytes(18).toString('base64url');
  const address = (file: string) => webview.asWebviewUri(vscode.Uri.joinPath(dist, file)).toString();
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}; font-src ${webview.cspSource}`;
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Waymark</title>
    <link rel="stylesheet" href="${address('webview.css')}">
  </head>
  <body data-view="${name}">
    <div id="root"></div>
    <script nonce="${nonce}" src="${address('webview.js')}"></script>
  </body>
</html>`;
}
