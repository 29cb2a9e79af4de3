import type { MessageConnection } from 'vscode-jsonrpc/node';
import type { HistoryFolder } from '../connect/history-folders';
import type { Params, Publish } from '../protocol/methods';
import type { OfferedModel } from '../protocol/walks';

/** One connection, for as long as it lasts. */
export interface Client {
  rpc: MessageConnection;
  /** Absent until it has said hello. */
  kind?: Params<'sidecar/hello'>['client'];
  historyFolders: HistoryFolder[];
  editorModels: OfferedModel[];
  /** The ways to detach, by the project that it is attached to. */
  attached: Map<string, () => void>;
}

export class Clients {
  readonly all = new Set<Client>();

  /** Whether somebody can see what is being spent. */
  watched(): boolean {
    return [...this.all].some(({ kind }) => kind === 'window' || kind === 'command');
  }

  readonly publish: Publish = (event, params) => {
    for (const { rpc, kind } of this.all) {
      // A client that has just gone is removed when its socket closes.
      if (kind) rpc.sendNotification(event, params).catch(() => undefined);
    }
  };
}
