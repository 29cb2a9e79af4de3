import type * as vscode from 'vscode';
import { registerAgents } from './agents';
import { registerChat } from './chat';
import { registerPill } from './pill';
import { WorkspaceHost } from './workspace-host';

/** Only registers things. The language client is loaded, and the sidecar started, after this has returned. */
export function activate(context: vscode.ExtensionContext): void {
  const host = new WorkspaceHost(context);
  registerPill(host);
  registerChat(host);
  registerAgents(host);
  host.start();
}
