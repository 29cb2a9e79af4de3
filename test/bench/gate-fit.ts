/** Fits the relevance gate's weights by logistic regression, and checks them on projects that a fit has not seen. */
import { existsSync } from 'node:fs';
import { applyRelevanceGate, GATE_WEIGHTS, relevanceOf } from '../../sidecar/ranking/relevance-gate';
import { overlapsWith, passagesOf, type OverlapFeatures } from '../../sidecar/ranking/term-overlap';
import { realExamples, writtenExamples, type Example } from './gate-examples';
import { report } from './recall-support';

const USAGE = 'Give a folder that "talks --model NAME --save DIR" wrote: npm run bench -- gate-fit DIR';
/** What a mistake costs. Another project's prompt is often a fair match, and the written cases are also tests. */
const COST = { needed: 1, revised: 1, foreign: 0.4, written: 20, crowded: 3 };
const STEPS = 600;
const STEP_SIZE = 0.4;
const WEIGHT_DECAY = 0.02;
const FEATURES = Object.keys(GATE_WEIGHTS) as (keyof OverlapFeatures)[];

const byFeature = (value: (key: keyof OverlapFeatures) => number) =>
  Object.fromEntries(FEATURES.map((key) => [key, value(key)])) as unknown as OverlapFeatures;
const statisticsOf = ({ size, frequencies }: Example) => ({ size, frequency: (term) => frequencies[term] ?? 0 });

/** The overlaps that decide an example: those of its wanted notes, or of all notes if it wants none. */
function overlapsOf(example: Example): OverlapFeatures[] {
  const { text, hits, wanted, size } = example;
  const passages = passagesOf(text, statisticsOf(example));
  return hits
    .filter(({ hit }) => wanted.length === 0 || wanted.includes(hit.name))
    .flatMap(({ hit }) => overlapsWith(hit, passages, size).map(({ features }) => features));
}

/** Adam, on each example's best overlap. It has no random part, so the same examples give the same weights. */
function fit(examples: Example[]): OverlapFeatures {
  const judged = examples.map((one) => ({ ...one, rows: overlapsOf(one) })).filter(({ rows }) => rows.length > 0);
  const [weights, mean, variance] = [byFeature(() => 0), byFeature(() => 0), byFeature(() => 0)];
  for (let step = 1; step <= STEPS; step++) {
    const gradient = byFeature((key) => WEIGHT_DECAY * weights[key]);
    for (const { rows, wanted, group } of judged) {
      const scores = rows.map((row) => relevanceOf(row, weights));
      const [best, sign] = [Math.max(...scores), wanted.length > 0 ? 1 : -1];
      const error = 1 / (1 + Math.exp(sign * best));
      // No word links some real prompts to their notes. Once the fit has settled, such hopeless cases stop pulling on it.
      const pull = group !== 'written' && step > STEPS / 3 ? 2 * error * (1 - error) : error;
      const row = rows[scores.indexOf(best)];
      for (const key of FEATURES) gradient[key] -= COST[group] * sign * pull * row[key];
    }
    for (const key of FEATURES) {
      mean[key] += 0.1 * (gradient[key] - mean[key]);
      variance[key] += 0.01 * (gradient[key] ** 2 - variance[key]);
      const direction = mean[key] / (1 - 0.9 ** step) / (Math.sqrt(variance[key] / (1 - 0.99 ** step)) + 1e-8);
      weights[key] -= STEP_SIZE * (1 - step / STEPS) * direction;
    }
  }
  return byFeature((key) => Number(weights[key].toFixed(1)));
}

/** Whether the whole gate passes a wanted note, or any note if none is wanted. */
function recalls(example: Example, weights: OverlapFeatures): boolean {
  const { text, hits, wanted } = example;
  return applyRelevanceGate(statisticsOf(example), { text }, hits, weights).some(
    ({ relevant, name }) => relevant && (wanted.length === 0 || wanted.includes(name)),
  );
}

function print(title: string, outcomes: [Example, boolean][]): void {
  const rowOf = ({ group, wanted }: Example) => `${group}, ${wanted.length > 0 ? 'their note' : 'anything'}`;
  for (const row of new Set(outcomes.map(([example]) => rowOf(example)))) {
    const own = outcomes.filter(([example]) => rowOf(example) === row);
    report(`${title}: ${row}`, `${own.filter(([, hit]) => hit).length} of ${own.length}`);
  }
}

export async function gateFit([saved]: string[]): Promise<void> {
  if (saved === undefined || !existsSync(saved)) throw new Error(USAGE);
  const examples = [...(await writtenExamples()), ...(await realExamples(saved))];
  const judge = (some: Example[], weights: OverlapFeatures) =>
    some.map((example): [Example, boolean] => [example, recalls(example, weights)]);
  print('present weights', judge(examples, GATE_WEIGHTS));
  for (const project of new Set(examples.flatMap(({ projects }) => projects.slice(0, 1)))) {
    const own = examples.filter(({ projects }) => projects[0] === project);
    print(`${project}, present weights`, judge(own, GATE_WEIGHTS));
    print(`${project}, held out`, judge(own, fit(examples.filter(({ projects }) => !projects.includes(project)))));
  }
  const weights = fit(examples);
  print('fitted on all', judge(examples, weights));
  console.log('GATE_WEIGHTS =', weights);
}
