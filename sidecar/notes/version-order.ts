import { AUTHORS } from '../protocol/kinds';
import type { Version } from '../protocol/notes';
import { compareText } from '../text/compare';

type OrderedVersion = Pick<Version, 'id' | 'parent' | 'author' | 'date'>;

/**
 * Picks a note's current version, whatever order its versions arrived in: the person over the agent over the walker;
 * then, between carves, the descendant; then the later date; then the id.
 */
export function currentVersion<V extends OrderedVersion>(versions: readonly V[]): V | undefined {
  const author = AUTHORS.findLast((rank) => versions.some((version) => version.author === rank));
  const candidates = versions.filter((version) => version.author === author);
  if (author === 'walker') return latest(candidates);
  const superseded = ancestorsOf(candidates, versions);
  return latest(candidates.filter((version) => !superseded.has(version.id))) ?? latest(candidates);
}

export function byDate(a: OrderedVersion, b: OrderedVersion): number {
  return compareText(a.date, b.date) || compareText(a.id, b.id);
}

export function latest<V extends OrderedVersion>(versions: readonly V[]): V | undefined {
  return versions.toSorted(byDate).at(-1);
}

function ancestorsOf(descendants: readonly OrderedVersion[], all: readonly OrderedVersion[]): Set<string> {
  const parents = new Map(all.map((version) => [version.id, version.parent]));
  const ancestors = new Set<string>();
  for (const descendant of descendants) {
    for (let id = descendant.parent; id !== undefined && !ancestors.has(id); id = parents.get(id)) ancestors.add(id);
  }
  return ancestors;
}
