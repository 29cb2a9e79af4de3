import { WaymarkError } from '../sidecar/protocol/errors';
import type { Params, Result } from '../sidecar/protocol/methods';
import type { ConversationLocation, FromView, ToView, ViewCommand, ViewMethod, WindowState } from './shared/messages';

/** A webview can only exchange messages with the extension. */

declare function acquireVsCodeApi(): { postMessage(message: FromView): void; setState(state: object): void };

/** A message that navigates a view. */
export type Navigation = Extract<ToView, { type: 'go' | 'visit' | 'rename' }>;

interface Listeners {
  state: (state: WindowState) => void;
  navigate: (order: Navigation) => void;
}

const api = acquireVsCodeApi();
const pending = new Map<number, { resolve: (result: unknown) => void; reject: (error: WaymarkError) => void }>();
let lastId = 0;

export function listen(listeners: Listeners): void {
  window.addEventListener('message', ({ data: message, origin }: MessageEvent<ToView>) => {
    if (origin !== window.origin) return;
    if (message.type === 'state') listeners.state(message.state);
    else if (!('id' in message)) listeners.navigate(message);
    else {
      const call = pending.get(message.id);
      if (message.type === 'answer') call?.resolve(message.result);
      else call?.reject(new WaymarkError(message.failure.code, message.failure.message, message.failure.fix));
      pending.delete(message.id);
    }
  });
  api.postMessage({ type: 'ready' });
}

/** Sets a conversation tab's title, and saves its state for a reload. */
export function setTabState(title: string, place: ConversationLocation): void {
  api.postMessage({ type: 'title', title });
  api.setState(place);
}

function send(message: Extract<FromView, { id: number }>): Promise<unknown> {
  return new Promise((resolve, reject) => {
    pending.set(message.id, { resolve, reject });
    api.postMessage(message);
  });
}

/** Calls the sidecar, whose method table gives the type of the answer. */
export function request<M extends ViewMethod>(method: M, params: Params<M>): Promise<Result<M>> {
  return send({ type: 'request', id: ++lastId, method, params }) as Promise<Result<M>>;
}

/** Runs a command, which reports its own failures. True means that it changed some notes. */
export async function run(command: ViewCommand, argument?: object): Promise<boolean> {
  return (await send({ type: 'command', id: ++lastId, command, argument }).catch(() => false)) === true;
}
