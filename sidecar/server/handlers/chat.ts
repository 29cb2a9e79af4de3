import type { chatMethods } from '../../protocol/chat';
import { earlierBlocks } from '../../history/chat/blocks';
import { rememberText } from '../../history/chat/remember';
import { storeTurn } from '../../history/chat/turns';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export function chatHandlers(services: Services): HandlersOf<typeof chatMethods> {
  const { targets, models } = services;
  return {
    'chat/store': (turn, { client }) => storeTurn(services, turn, client),
    'chat/blocks': async ({ target, blocks }) => ({ blocks: await earlierBlocks(services, target, blocks) }),
    'chat/remember': ({ target, text }) => targets.write(target, ({ store }) => rememberText(store, text)),
    'chat/complete': async ({ call, model, target, ...prompt }, { client, signal }) => {
      const project = (target && (await targets.place(target)).project) ?? '';
      // A client that has gone aborts the signal.
      const onText = (text: string) => void client.rpc.sendNotification('chat/text', { call, text }).catch(() => null);
      return models.chat.complete(model, prompt, { project, signal, onText });
    },
  };
}
