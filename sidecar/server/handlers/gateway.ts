import type { gatewayMethods } from '../../protocol/gateway';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export function gatewayHandlers({ gateway }: Services): HandlersOf<typeof gatewayMethods> {
  return {
    'gateway/start': (params, { client }) => gateway.start(params, client),
    'gateway/stop': async ({ target }) => ({ stopped: await gateway.stop(target) }),
    'gateway/usage': ({ days }) => gateway.usage(days),
  };
}
