import type { Log } from '../system/log';
import { newHooksOffer } from '../agents/new-hooks';
import { createCheckpoints } from '../checkpoints';
import { createCore } from '../core/core';
import type { Feature } from '../core/feature';
import { createGateway } from '../gateway';
import { historyCatchUp } from '../history/catch-up';
import { History } from '../history/history';
import { backgroundIndexing } from '../history/search/background-indexing';
import { instructionWarnings } from '../instructions/instructions';
import { withRecall } from '../recall';
import { judgeRepeatsAsFiled } from '../rules/repeats';
import { outdatedRuleWarnings } from '../rules/rule-file';
import { createSync } from '../sync';

export type Services = Awaited<ReturnType<typeof createServices>>;

/** The core, and the features that are built on it. */
export async function createServices(home: string, log: Log) {
  const core = withRecall(await createCore(home, log));
  judgeRepeatsAsFiled(core);
  const named = {
    gateway: createGateway(core),
    instructions: instructionWarnings(core),
    rules: outdatedRuleWarnings(core),
    checkpoints: createCheckpoints(core),
    sync: createSync(core),
    backgroundIndexing: backgroundIndexing(core),
    catchUp: historyCatchUp(core),
    newHooks: newHooksOffer(core),
  };
  const features: Record<string, Feature> = named;
  return { ...core, ...named, features, history: new History(core) };
}
