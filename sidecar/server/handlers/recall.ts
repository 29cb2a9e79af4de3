import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { Recalled, recallMethods } from '../../protocol/recall';
import { recall } from '../../recall/recall';
import type { Services } from '../services';
import type { HandlersOf } from './types';

const DEFAULT_HITS = 10;
const OFF: Recalled = { outcome: 'off', block: '', notes: [] };

/** Other clients' prompts get their turn between the queries of a long list. */
async function each<T>(queries: string[], answer: (text: string) => Promise<T>): Promise<{ results: T[] }> {
  const results: T[] = [];
  for (const query of queries) {
    if (results.length > 0) await yieldTurn();
    results.push(await answer(query));
  }
  return { results };
}

export function recallHandlers({ targets, settings, switches, ranker }: Services): HandlersOf<typeof recallMethods> {
  return {
    'recall/prompt': async ({ target, prompt, budgetBytes }) => {
      const place = await targets.place(target);
      if (switches.offReason(place) || !settings.get('recall.enabled', place.project)) return OFF;
      const budget = budgetBytes ?? settings.get('recall.budgetBytes', place.project);
      return targets.shelves(target, (shelves) => recall(ranker, shelves, { text: prompt }, budget));
    },
    'recall/search': ({ target, queries, limit = DEFAULT_HITS, retriever }) =>
      targets.shelves(target, (shelves) => each(queries, (text) => ranker.search(shelves, { text, retriever }, limit))),
    'recall/inject': async ({ target, queries, budgetBytes, retriever }) => {
      if (await targets.turnedOff(target)) return { results: queries.map(() => OFF) };
      return targets.shelves(target, (shelves) => {
        const budget = budgetBytes ?? settings.get('recall.budgetBytes', shelves[0]?.id);
        return each(queries, (text) => recall(ranker, shelves, { text, retriever }, budget));
      });
    },
  };
}
