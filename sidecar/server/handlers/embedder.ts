import type { embedderMethods } from '../../protocol/embedder';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export function embedderHandlers({ embedders, targets }: Services): HandlersOf<typeof embedderMethods> {
  return {
    'embedder/status': () => embedders.status(),
    'embedder/choose': (params, { signal }) => embedders.choose(targets, params, signal),
  };
}
