import type { chatMethods } from '../../protocol/chat';
import { earlierBlocks } from '../../history/chat/earlier-blocks';
import { completeChat } from '../../history/chat/complete';
import { rememberText } from '../../history/chat/remember';
import { storeTurn } from '../../history/chat/store-turn';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export function chatHandlers(services: Services): HandlersOf<typeof chatMethods> {
  const { targets } = services;
  return {
    'chat/store': (turn, { client }) => storeTurn(services, turn, client),
    'chat/blocks': async ({ target, blocks }) => ({ blocks: await earlierBlocks(services, target, blocks) }),
    'chat/remember': ({ target, text }) => targets.write(target, ({ store }) => rememberText(store, text)),
    'chat/complete': (params, { client, signal }) => completeChat(services, params, client, signal),
  };
}
