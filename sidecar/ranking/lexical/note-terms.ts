import type { Note } from '../../protocol/notes';
import { eachSearchTerm, toolRolesOf } from '../search-terms';

const CUE_WEIGHT = 0.5;
const IMPLIED_WEIGHT = 0.5;

/** Tags share the index with terms. Each contains a space, so it cannot collide with one. */
export const dayTag = (date: string) => `day ${date.slice(0, 10)}`;
export const nameTag = (term: string) => `name ${term}`;
export const fileTag = (path: string) => `file ${path}`;

/** How much each term counts in a note. */
export function weightedTerms(note: Pick<Note, 'name' | 'description' | 'body' | 'cues'>): Map<string, number> {
  const { name, description, body, cues } = note;
  const weights = new Map<string, number>();
  const add = (term: string, weight: number) => weights.set(term, (weights.get(term) ?? 0) + weight);
  const repeated = body.startsWith(description.replace(/…$/, ''));
  eachSearchTerm(`${name}\n${body}\n${repeated ? '' : description}`, (term) => add(term, 1));
  for (const term of weights.keys()) {
    for (const kind of toolRolesOf(term) ?? []) if (!weights.has(kind)) add(kind, IMPLIED_WEIGHT);
  }
  eachSearchTerm(cues, (term) => add(term, CUE_WEIGHT));
  return weights;
}
