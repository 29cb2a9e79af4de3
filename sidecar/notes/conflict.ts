import { terms } from '../text/words';

const NEGATION = /\b(?:not|no|never|without|avoid|stop(?:ped)?)\b|n['’]t\b/i;

/**
 * Judges from words alone whether a suggestion contradicts a carve: one denies what the other affirms, or the
 * suggestion puts something new in place of something that the carve says. Adding detail is no conflict.
 */
export function seemsToConflict(carve: string, suggestion: string): boolean {
  const [carved, suggested] = [new Set(terms(carve)), new Set(terms(suggestion))];
  const drops = [...carved].some((term) => !suggested.has(term));
  const adds = [...suggested].some((term) => !carved.has(term));
  return (drops && adds) || NEGATION.test(carve) !== NEGATION.test(suggestion);
}
