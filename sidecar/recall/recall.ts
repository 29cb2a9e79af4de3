import { handleOf } from '../notes/wording';
import { WaymarkError } from '../protocol/errors';
import type { Retriever } from '../protocol/kinds';
import type { Ranking, Recalled } from '../protocol/recall';
import { renderBlock } from './block';
import { gate } from './gate';
import { rank, type Shelf } from './ranking';

const MOST_NOTES = 8;

export function search(
  shelves: readonly Shelf[],
  query: string,
  limit: number,
  retriever: Retriever = 'bm25',
): Ranking {
  if (retriever === 'vector') {
    throw new WaymarkError('bad-usage', 'Vector search needs an embedder, and there is none. Use bm25 or hybrid.');
  }
  const fallback =
    retriever === 'hybrid' ? 'There is no embedder, so these were ranked by their words alone.' : undefined;
  return { hits: rank(shelves, query, limit).hits, retriever: 'bm25', fallback };
}

/** The block for a prompt. Where the project and user scope have a note of one name, the project's holds. */
export function recall(shelves: readonly Shelf[], query: string, budgetBytes: number): Recalled {
  const passing = gate(rank(shelves, query, MOST_NOTES));
  const projects = new Set(passing.filter((hit) => hit.scope === 'project').map((hit) => handleOf(hit.name)));
  const { block, notes } = renderBlock(
    passing.filter((hit) => hit.scope === 'project' || !projects.has(handleOf(hit.name))),
    budgetBytes,
  );
  return { outcome: block === '' ? 'nothing' : 'found', block, notes };
}
