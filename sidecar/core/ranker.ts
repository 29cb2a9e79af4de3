import { Ranker } from '../ranking/ranker';
import { Embedders, type EmbedderDependencies } from './embedders';

/** The ranker, together with the embedder that it uses. */
export function createRanker(dependencies: EmbedderDependencies) {
  const embedders = new Embedders(dependencies);
  const { embedding } = embedders;
  return Object.assign(new Ranker(embedding, Date.now), {
    embedders,
    findings: () => embedders.findings(),
    busy: () => embedding.busy,
    close: () => embedding.close(),
  });
}
