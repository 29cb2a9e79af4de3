import { cpus } from 'node:os';

/** `npm run bench` runs them all but `distil` and `gate-fit`, and `npm run bench -- NAME [ARGS]` runs one. */
const BENCHMARKS = {
  store: () => import('./store').then((module) => module.store),
  reading: () => import('./reading').then((module) => module.reading),
  scrub: () => import('./scrub').then((module) => module.scrubbing),
  ingest: () => import('./ingest').then((module) => module.ingest),
  recall: () => import('./recall').then((module) => module.recall),
  hook: () => import('./hook').then((module) => module.hook),
  extension: () => import('./extension').then((module) => module.extension),
  gateway: () => import('./gateway').then((module) => module.gateway),
  sync: () => import('./sync').then((module) => module.sync),
  checkpoints: () => import('./checkpoints').then((module) => module.checkpoints),
  history: () => import('./history').then((module) => module.history),
  scale: () => import('./scale').then((module) => module.scale),
  contention: () => import('./contention').then((module) => module.contention),
  talks: () => import('./talks').then((module) => module.talks),
  tasks: () => import('./tasks').then((module) => module.tasks),
  actions: () => import('./actions').then((module) => module.actions),
  'gate-fit': () => import('./gate-fit').then((module) => module.gateFit),
  distil: () => import('./distil').then((module) => module.distil),
};

const [only, ...args] = process.argv.slice(2);
if (only !== undefined && !Object.hasOwn(BENCHMARKS, only)) {
  console.error(`There is no benchmark "${only}". Choose from: ${Object.keys(BENCHMARKS).join(', ')}.`);
  process.exit(2);
}

console.log(`Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0].model}`);
for (const name of only ? [only] : Object.keys(BENCHMARKS).filter((one) => one !== 'distil' && one !== 'gate-fit')) {
  console.log(`\n# ${name}`);
  await (
    await BENCHMARKS[name]()
  )(args);
}
