import type { EmbedderStatus } from '../protocol/embedder';
import { formatCount, plural } from './format';

export const megabytes = (bytes: number) => `${(bytes / 1e6).toFixed(1)} MB`;

/** Undefined while nothing is being downloaded or embedded. */
export function describeEmbedderProgress({ downloading, embedding }: EmbedderStatus): string | undefined {
  if (downloading) return `Downloaded ${megabytes(downloading.doneBytes)} of ${megabytes(downloading.totalBytes)}`;
  return embedding && `Embedded ${formatCount(embedding.done)} of ${plural(embedding.total, 'note')}`;
}
