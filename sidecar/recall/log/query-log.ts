import type { RecallRecord } from '../../protocol/evidence';
import type { CheckedParams } from '../../protocol/methods';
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
  return id === '' ? [] : core.recallLogs.of(id).read(limit, wanted, conversation?.id);
}
