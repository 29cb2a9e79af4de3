import type { MessageConnection } from 'vscode-jsonrpc/node';
import type { HistoryFolder } from '../connect/history-folders';
import type { AgentEnvironment } from '../protocol/agent-seats';
import type { Params, Publish } from '../protocol/methods';
import type { OfferedModel } from '../protocol/walks';

/** The state of one client's connection. */
export interface Client {
  rpc: MessageConnection;
  /** Absent until it has called `sidecar/hello`. */
  kind?: Params<'sidecar/hello'>['client'];
  historyFolders: HistoryFolder[];
  agentEnvironment?: AgentEnvironment;
  editorModels: OfferedModel[];
  /** For each project that it is attached to, the function that detaches it. */
  attached: Map<string, () => void>;
}

/** The connected clients. */
export class Clients {
  readonly all = new Set<Client>();

  /** Whether a window or a foreground command is connected, so that a user can see what a run spends. */
  hasForegroundClient(): boolean {
    return [...this.all].some(({ kind }) => kind === 'window' || kind === 'command');
  }

  readonly publish: Publish = (event, params) => {
    for (const { rpc, kind } of this.all) {
      // A client that has just gone is removed when its socket closes.
      if (kind) rpc.sendNotification(event, params).catch(() => undefined);
    }
  };
}
