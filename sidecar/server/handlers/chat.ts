import { ChatModels } from '../../models/chat/chat-models';
import type { chatMethods } from '../../protocol/chat';
import { earlierBlocks } from '../chat/blocks';
import { rememberText } from '../chat/remember';
import { storeTurn } from '../chat/turns';
import type { Services } from '../services';
import { modelHandlers } from './models';
import type { Handlers, HandlersOf } from './types';

export function chatHandlers(services: Services): HandlersOf<typeof chatMethods> & Pick<Handlers, 'models/keys'> {
  const { targets, models } = services;
  const chatModels = new ChatModels(services);
  const takeKeys = modelHandlers(services)['models/keys'];
  return {
    'chat/store': (turn) => storeTurn(services, turn),
    'chat/blocks': async ({ target, blocks }) => ({ blocks: await earlierBlocks(services, target, blocks) }),
    'chat/remember': ({ target, text }) => targets.write(target, ({ store }) => rememberText(store, text)),
    'chat/complete': async ({ call, model, target, ...prompt }, { client, signal }) => {
      const project = (target && (await targets.place(target)).project) ?? '';
      // A client that has gone aborts the signal.
      const onText = (text: string) => void client.rpc.sendNotification('chat/text', { call, text }).catch(() => null);
      return chatModels.complete(model, prompt, { project, signal, onText });
    },
    // A key from a client's environment serves chat as well as the distillers.
    'models/keys': (params, call) => {
      for (const variable of models.keyVariables()) chatModels.offerKey(variable, params.values?.[variable]);
      return takeKeys(params, call);
    },
  };
}
