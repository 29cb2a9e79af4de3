import type { Feature } from '../core/feature';
import type { Memory } from '../memory/memory';
import { disputedNames } from '../notes/note-storage';
import { failureOf } from '../protocol/errors';
import type { Target } from '../protocol/method-schema';
import type { ProjectInfo } from '../protocol/projects';
import type { Attention } from '../protocol/sidecar';
import type { RecallServices } from '../recall';
import { damageReports } from '../store/set-aside';
import { unresolvedNotices } from '../walker/notices';
import { recheckAttention } from '../walker/recheck-notice';
import { missedAttention } from '../walker/reread/missed-turns';

export type HealthServices = RecallServices & { features: Record<string, Feature> };

/** A problem, with the name of the doctor's check that it belongs under. */
export interface PresentProblem {
  check: string;
  problem: Attention;
}

type ProblemSource = () => (Attention | undefined)[] | Promise<(Attention | undefined)[]>;

/**
 * Everything that is wrong in a project now, each once and with a fix. The status, the doctor and every screen show this
 * list. It is worked out afresh each time, and calls no model. A source that throws is itself a problem.
 */
export async function presentProblems(services: HealthServices, target: Target): Promise<PresentProblem[]> {
  const { targets, switches, seats, runs, embedders, projects } = services;
  const place = await targets.place(target);
  const on = switches.offReason(place) === undefined;
  const inStore = (where: Target, find: (memory: Memory) => (Attention | undefined)[]) => () =>
    targets.read(where, (memory) => (memory ? find(memory) : []));

  const sources: Record<string, ProblemSource> = {
    store: inStore(target, (memory) => [...dataLoss(memory), ...recheckAttention(memory.store)]),
    'user scope': target.db === undefined ? inStore({ cwd: target.cwd, scope: 'user' }, dataLoss) : () => [],
    switch: () => replacedFolder(projects.predecessorOf(place)),
    seat: () => (on ? [seats.problem()] : []),
    walker: inStore(target, (memory) => [
      ...(on ? unresolvedNotices(memory, seats) : []),
      ...disputes(memory),
      ...missedAttention(memory.store),
    ]),
    run: inStore(target, (memory) => (on ? [runs.stateIn(memory)?.problem] : [])),
    embedder: () => (on ? [embedders.problem()] : []),
  };
  for (const [name, feature] of Object.entries(services.features))
    sources[name] = () => feature.attention?.(target) ?? [];

  const found = await Promise.all(Object.entries(sources).map(([check, source]) => ask(check, source)));
  return found
    .flat()
    .filter(({ problem }, at, all) => all.findIndex((other) => other.problem.message === problem.message) === at);
}

async function ask(check: string, source: ProblemSource): Promise<PresentProblem[]> {
  let problems;
  try {
    problems = await source();
  } catch (error) {
    problems = [failureOf(error)];
  }
  return problems.flatMap((problem) =>
    problem ? { check, problem: { ...problem, fix: problem.fix ?? { action: 'run-doctor' } } } : [],
  );
}

function dataLoss({ store }: Memory): Attention[] {
  return damageReports(store.file).flatMap(({ lossy, what }) =>
    lossy ? { code: 'store-damaged', message: what } : [],
  );
}

/** A folder that was restored from a backup, or made again, would otherwise seem to have lost its memory. */
function replacedFolder(former?: ProjectInfo): Attention[] {
  if (!former) return [];
  const message = `This is not the folder that the project ${former.name} had at this path, so it has none of its memory.`;
  return [{ code: 'replaced-folder', message, fix: { action: 'link-project', to: former.name } }];
}

function disputes({ store }: Memory): Attention[] {
  return disputedNames(store).map((name) => ({
    code: 'disputed',
    message: `A conversation disputes your note "${name}".`,
    fix: { action: 'review-suggestion', note: name },
  }));
}
