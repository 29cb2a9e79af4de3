import type { Obstacle } from './settings-dialect';

const PLACES_NAMED = 3;

/** `places` are the dotted paths of the values for which an agent drops a file. The values may be secret. */
export function rejectedValues(agent: string, file: string, places: readonly string[]): Obstacle[] {
  if (places.length === 0) return [];
  const named = [...new Set(places)].slice(0, PLACES_NAMED).map((place) => `"${place}"`);
  const message = `${agent} will not load ${file}, because it does not accept ${named.join(', ')} as written. Correct or remove that.`;
  return [{ message }];
}
