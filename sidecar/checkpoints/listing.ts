import type { Memory } from '../memory/memory';
import type { Checkpoint } from '../protocol/checkpoints';
import { shorten } from '../text/shorten';
import { allRecords, isFinished, pairWithPrompts } from './records';

const OPENING_CHARS = 60;

/** The checkpoints that can be offered, newest first. One whose prompt has not been read yet is left out. */
export async function listCheckpoints({ store, catalogue }: Memory, only?: string): Promise<Checkpoint[]> {
  const records = allRecords(store).filter(({ conversation }) => only === undefined || conversation === only);
  const prompts = new Map<string, Checkpoint['prompt']>();
  for (const conversation of new Set(records.flatMap((record) => record.conversation ?? []))) {
    const own = records.filter((record) => record.conversation === conversation);
    for (const [{ id }, message] of pairWithPrompts(own, await catalogue.messages(conversation))) {
      const opening = shorten(message.text.replace(/\s+/g, ' '), OPENING_CHARS);
      prompts.set(id, { conversation, message: message.id, opening });
    }
  }
  return records
    .filter((record) => isFinished(record) && (record.conversation === null || prompts.has(record.id)))
    .map(({ id, at, root }) => ({ id, at, folder: root, prompt: prompts.get(id) }));
}
