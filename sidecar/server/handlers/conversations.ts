import { previewTranscripts } from '../../conversations/preview';
import type { conversationMethods } from '../../protocol/conversations';
import type { Services } from '../services';
import { byteSourceOf } from '../../core/client-input';
import type { HandlersOf } from './types';

export function conversationHandlers({ history, sync }: Services): HandlersOf<typeof conversationMethods> {
  return {
    'transcripts/read': ({ inputs }, { signal }) => previewTranscripts(inputs.map(byteSourceOf), signal),
    'history/list': (params) => history.list(params),
    'history/private': (params) => sync.commands.afterErasing(params.target, history.setPrivate(params)),
  };
}
