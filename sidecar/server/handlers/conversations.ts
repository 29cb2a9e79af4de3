import { infoOf, listOf } from '../../conversations/catalogue';
import { preview } from '../../conversations/preview';
import type { conversationMethods } from '../../protocol/conversations';
import type { Services } from '../services';
import { inputOf } from '../../core/client-input';
import type { HandlersOf } from './types';

export function conversationHandlers({
  targets,
  tailer,
  live,
  privacy,
}: Services): HandlersOf<typeof conversationMethods> {
  return {
    'transcripts/read': ({ inputs }, { signal }) => preview(inputs.map(inputOf), signal),
    'history/list': ({ target }) =>
      targets.read(target, async (memory) => {
        if (!memory) return { conversations: [] };
        await tailer.refreshIfOn(memory);
        return { conversations: listOf(memory) };
      }),
    'history/private': ({ target, conversation, private: hidden }) =>
      targets.existing(target, `conversation "${conversation}"`, async (memory) => {
        await tailer.refreshIfOn(memory);
        const { key } = memory.catalogue.named(conversation);
        privacy.mark(memory.catalogue, key, hidden);
        if (hidden) live.cancel(memory.id, key);
        return infoOf(memory.catalogue.named(conversation), memory.ledger.owed().has(key));
      }),
  };
}
