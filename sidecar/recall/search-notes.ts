import type { Core } from '../core/core';
import type { CheckedParams } from '../protocol/methods';
import type { Ranking } from '../protocol/recall';
import { withRecallContext, locationHints } from './recall-context';
import { giveWay } from '../system/time-slices';

const DEFAULT_HITS = 10;

/** Ranks notes, or else episodes, for each query. Nothing is gated or logged. */
export function searchNotes(
  core: Core,
  { target, queries, limit = DEFAULT_HITS, retriever, episodes }: CheckedParams<'recall/search'>,
): Promise<{ results: Ranking[] }> {
  return withRecallContext(core, { target }, (context) => {
    const where = locationHints(context);
    return answerEach(queries, async (text) => {
      const ranking: Ranking = episodes
        ? {
            retriever: 'bm25',
            hits: (await core.ranker.searchEpisodes(context.stores, text, limit)).map(
              ({ relevant, because, ...hit }) => hit,
            ),
          }
        : await core.ranker.search(context.stores, { text, retriever, ...where }, limit);
      return { ...ranking, hits: await Promise.all(ranking.hits.map(context.resolveHit)) };
    });
  });
}

/** Answers queries in order, yielding between them so that a long list does not hold up other clients. */
export async function answerEach<T>(
  queries: string[],
  answer: (text: string, at: number) => Promise<T>,
): Promise<{ results: T[] }> {
  const results: T[] = [];
  for (const query of queries) {
    if (results.length > 0) await giveWay();
    results.push(await answer(query, results.length));
  }
  return { results };
}
