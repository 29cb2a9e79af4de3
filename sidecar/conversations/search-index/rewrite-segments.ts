import type { Pause } from '../../system/time-slices';
import type { WordUse } from './indexed-words';
import { SegmentBuilder, type Entry, type Segment } from './segment';

/** A segment that is emptier than this takes in the next changes, so that small ones do not pile up. */
const MIN_LOAD = 0.3;

/** A conversation as it is now. Its words are read only if its stamp has changed. */
export interface NewEntry {
  entry: Omit<Entry, 'length'>;
  words(): Promise<ReadonlyMap<string, WordUse>>;
}

/**
 * Plans the segments that bring the `checked` conversations up to date. `wanted` has those of them that belong in these
 * segments. Each step stands alone, so the work can be left off after any of them.
 */
export async function* rewriteSegments(
  segments: readonly Segment[],
  checked: ReadonlySet<string>,
  wanted: ReadonlyMap<string, NewEntry>,
  pause: Pause,
): AsyncGenerator<{ replaced: Segment[]; builder: SegmentBuilder }> {
  const isCurrent = ({ key, stamp }: Entry) => !checked.has(key) || wanted.get(key)?.entry.stamp === stamp;
  const missing = new Map(wanted);
  for (const entry of segments.flatMap(({ entries }) => entries)) if (isCurrent(entry)) missing.delete(entry.key);

  const newStep = () => ({ replaced: [] as Segment[], builder: new SegmentBuilder() });
  let step = newStep();
  for (const segment of segments) {
    if (segment.entries.every(isCurrent) && (missing.size === 0 || segment.load >= MIN_LOAD)) continue;
    if (step.builder.load + segment.load > 1) {
      yield step;
      step = newStep();
    }
    step.replaced.push(segment);
    step.builder.addFrom(segment, isCurrent);
    await pause();
  }
  for (const one of missing.values()) {
    if (step.builder.load >= 1) {
      yield step;
      step = newStep();
    }
    step.builder.add(one.entry, await one.words());
  }
  yield step;
}
