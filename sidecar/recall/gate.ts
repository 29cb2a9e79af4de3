import type { Hit } from '../protocol/recall';
import { weightedTerms } from './note-index';
import type { Ranked } from './ranking';

/** The least evidence for a note, over the root of the query's length in terms. */
const LEAST_EVIDENCE = 0.6;
/** A note must also score this share of the best one's score. */
const SHARE_OF_BEST = 0.55;

/** Keeps the hits that are likely to bear on the query. A wrong note makes an agent worse, so doubt means silence. */
export function gate({ hits, rarities, notes }: Ranked): Hit[] {
  const rarest = Math.log(1 + (notes - 0.5) / 1.5);
  const passing = hits.filter((hit) => {
    const weights = weightedTerms(hit);
    let evidence = 0;
    for (const [term, rarity] of rarities) evidence += Math.min(1, weights.get(term) ?? 0) * (rarity / rarest);
    return evidence / Math.sqrt(rarities.size) >= LEAST_EVIDENCE * Math.min(1, 0.5 + notes / 100);
  });
  return passing.filter((hit) => hit.score >= (passing[0]?.score ?? 0) * SHARE_OF_BEST);
}
