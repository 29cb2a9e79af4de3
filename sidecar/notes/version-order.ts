import { AUTHORS } from '../protocol/kinds';
import type { Version } from '../protocol/notes';
import { compareText } from '../text/compare';

type Ordered = Pick<Version, 'id' | 'parent' | 'author' | 'date'>;

/**
 * Picks a note's current version, whatever order its versions arrived in: the person over the agent over the walker;
 * then, between carves, the descendant; then the later date; then the id.
 */
export function currentVersion<V extends Ordered>(versions: readonly V[]): V | undefined {
  const author = AUTHORS.findLast((rank) => versions.some((version) => version.author === rank));
  const rivals = versions.filter((version) => version.author === author);
  if (author === 'walker') return latest(rivals);
  const superseded = ancestorsOf(rivals, versions);
  return latest(rivals.filter((version) => !superseded.has(version.id))) ?? latest(rivals);
}

export function byDate(a: Ordered, b: Ordered): number {
  return compareText(a.date, b.date) || compareText(a.id, b.id);
}

export function latest<V extends Ordered>(versions: readonly V[]): V | undefined {
  return versions.toSorted(byDate).at(-1);
}

function ancestorsOf(heirs: readonly Ordered[], all: readonly Ordered[]): Set<string> {
  const parents = new Map(all.map((version) => [version.id, version.parent]));
  const ancestors = new Set<string>();
  for (const heir of heirs) {
    for (let id = heir.parent; id !== undefined && !ancestors.has(id); id = parents.get(id)) ancestors.add(id);
  }
  return ancestors;
}
