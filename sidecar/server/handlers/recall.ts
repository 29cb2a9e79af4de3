import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { recallMethods } from '../../protocol/recall';
import { recall, search } from '../../recall/recall';
import type { Services } from '../services';
import type { HandlersOf } from './types';

const DEFAULT_HITS = 10;

/** Other clients' prompts get their turn between the queries of a long list. */
async function each<T>(queries: string[], answer: (query: string) => T): Promise<{ results: T[] }> {
  const results: T[] = [];
  for (const query of queries) {
    if (results.length > 0) await yieldTurn();
    results.push(answer(query));
  }
  return { results };
}

export function recallHandlers({ targets, settings }: Services): HandlersOf<typeof recallMethods> {
  return {
    'recall/search': ({ target, queries, limit = DEFAULT_HITS, retriever }) =>
      targets.shelves(target, (shelves) => each(queries, (query) => search(shelves, query, limit, retriever))),
    'recall/inject': async ({ target, queries, budgetBytes }) => {
      if (await targets.turnedOff(target))
        return { results: queries.map(() => ({ outcome: 'off', block: '', notes: [] })) };
      return targets.shelves(target, (shelves) => {
        const budget = budgetBytes ?? settings.get('recall.budgetBytes', shelves[0]?.id);
        return each(queries, (query) => recall(shelves, query, budget));
      });
    },
  };
}
