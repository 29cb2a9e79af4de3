import { handleOf } from '../notes/wording';
import type { Recalled } from '../protocol/recall';
import { renderBlock } from './block';
import type { Query, Ranker } from './ranker';
import type { Shelf } from './ranking';

/** The block for a prompt. Where the project and user scope have a note of one name, the project's holds. */
export async function recall(
  ranker: Ranker,
  shelves: readonly Shelf[],
  query: Query,
  budgetBytes: number,
): Promise<Recalled> {
  const passing = (await ranker.judge(shelves, query)).hits.filter((hit) => hit.relevant);
  const projects = new Set(passing.filter((hit) => hit.scope === 'project').map((hit) => handleOf(hit.name)));
  const { block, notes } = renderBlock(
    passing.filter((hit) => hit.scope === 'project' || !projects.has(handleOf(hit.name))),
    budgetBytes,
  );
  return { outcome: block === '' ? 'nothing' : 'found', block, notes };
}
