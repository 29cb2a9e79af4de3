import type { RecallRecord } from '../../protocol/evidence';
import type { CheckedParams } from '../../protocol/methods';
import { scrub } from '../../text/scrub';
import type { RecallServices } from '..';
import { logIdOf } from '../recall-context';

export async function queryRecallLog(
  core: RecallServices,
  { target, conversation, foundOnly, limit }: CheckedParams<'recall/log'>,
): Promise<RecallRecord[]> {
  const id = await logIdOf(core, target);
  const wanted = ({ outcome, conversation: its }: RecallRecord) =>
    (!foundOnly || outcome === 'found') &&
    (!conversation || (its?.id === conversation.id && its.source === (conversation.source ?? its.source)));
  if (id === '') return [];
  // Opening a store of an earlier release scrubs its log again. A project that had no store has only its prompts.
  await core.targets.read(target, () => undefined);
  const records = core.recallLogs.of(id).read(limit, wanted, conversation?.id);
  return records.map((record) => ({ ...record, query: scrub(record.query) }));
}
