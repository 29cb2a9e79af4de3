import type { checkpointMethods } from '../../protocol/checkpoints';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export function checkpointHandlers(services: Services): HandlersOf<typeof checkpointMethods> {
  const { commands } = services.checkpoints;
  return {
    'checkpoints/list': (params) => commands.list(params),
    'checkpoints/take': (params) => commands.take(params),
    'checkpoints/restore': (params) => commands.restore(params),
    'checkpoints/file': (params) => commands.readFile(params),
    'checkpoints/clear': ({ target }) => commands.clear(target),
  };
}
