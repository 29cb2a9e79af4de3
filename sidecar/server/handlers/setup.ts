import type { setupMethods } from '../../protocol/setup';
import { Setup } from '../../setup/setup';
import type { Services } from '../services';
import { absolutePaths } from './agents';
import type { HandlersOf } from './types';

export function setupHandlers(services: Services): HandlersOf<typeof setupMethods> {
  const setup = new Setup(services);
  return {
    'setup/state': ({ target }) => setup.state(target),
    'setup/survey': ({ target }, call) => setup.survey(target, call),
    'setup/price': (params, call) => setup.price(params, call),
    'setup/preview': (params, call) => setup.preview(params, call),
    'setup/apply': (params, call) => setup.apply({ ...params, connect: params.connect.map(absolutePaths) }, call),
  };
}
