import type * as vscode from 'vscode';
import { registerAgents } from './agents';
import { registerChat } from './chat';
import { ChatAvailability } from './chat/availability';
import { registerCheckpoints } from './checkpoints';
import { registerCommands } from './commands/registration';
import { modelCommands } from './commands/models';
import { noteActionCommands } from './commands/note-actions';
import { noteCommands } from './commands/notes';
import { projectCommands } from './commands/project';
import { ruleCommands } from './commands/rules';
import { runCommands } from './commands/runs';
import { setupCommands } from './commands/setup';
import { registerFileNotes } from './file-notes';
import { registerGateway } from './gateway';
import { registerHistory } from './history';
import { registerSync } from './sync';
import { registerPill } from './pill';
import { Documents } from './views/documents';
import { MemoryView } from './views/memory-view';
import { ProjectPanel } from './views/project-panel';
import { Walkthrough } from './walkthrough';
import { WorkspaceHost } from './workspace-host';

/** Only registers things. The language client is loaded, and the sidecar started, after this has returned. */
export function activate(context: vscode.ExtensionContext): void {
  const host = new WorkspaceHost(context);
  const parts = {
    host,
    chat: new ChatAvailability(),
    memoryView: new MemoryView(host),
    panel: new ProjectPanel(host),
    documents: new Documents(context),
    walkthrough: new Walkthrough(host),
  };
  for (const commands of [
    setupCommands,
    projectCommands,
    runCommands,
    modelCommands,
    noteCommands,
    noteActionCommands,
    ruleCommands,
  ]) {
    registerCommands(host, commands(parts));
  }
  registerPill(host);
  registerFileNotes(host);
  registerChat(host, parts.chat);
  registerAgents(parts);
  registerGateway(parts);
  registerHistory(parts);
  registerCheckpoints(parts);
  registerSync(parts);
  host.start();
}
