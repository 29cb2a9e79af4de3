import { CancellationTokenSource } from 'vscode-jsonrpc/node';
import * as z from 'zod';
import type { EditorModel } from '../models/callers';
import { WaymarkError } from '../protocol/errors';
import { EDITOR_COMPLETE, type EditorCompletion } from '../protocol/walks';
import { newId } from '../system/ids';
import type { Clients } from './clients';

/** Finds and calls the editor's own models, through the RPC connection of a window that offers them. */
export class EditorModels {
  private readonly listeners = new Map<string, (text: string) => void>();

  constructor(private readonly clients: Clients) {}

  find(id: string): EditorModel | undefined {
    for (const client of this.clients.all) {
      const offered = client.editorModels.find((model) => model.id === id);
      if (!offered) continue;
      const complete: EditorModel['complete'] = async (prompt, { signal, onText }) => {
        const request: EditorCompletion = { call: newId(), model: id, ...prompt };
        const cancellation = new CancellationTokenSource();
        const cancel = () => cancellation.cancel();
        signal.addEventListener('abort', cancel);
        this.listeners.set(request.call, onText);
        try {
          return z.string().parse(await client.rpc.sendRequest(EDITOR_COMPLETE, request, cancellation.token));
        } catch (error) {
          if (!this.clients.all.has(client)) {
            throw new WaymarkError(
              'no-window',
              `The window that offered ${offered.name} has closed. Turns wait until one opens.`,
            );
          }
          const reason = error instanceof Error ? error.message : 'no reason given';
          throw new WaymarkError(
            'model-rejected',
            `The editor would not run ${offered.name}: ${reason}. Allow it there, or seat another model.`,
          );
        } finally {
          signal.removeEventListener('abort', cancel);
          this.listeners.delete(request.call);
        }
      };
      return { name: `editor:${id}`, contextTokens: offered.contextTokens, complete };
    }
    return undefined;
  }

  /** Passes a piece of a window's streaming reply to the call that is waiting for it. */
  receiveText(call: string, text: string): void {
    this.listeners.get(call)?.(text);
  }
}
