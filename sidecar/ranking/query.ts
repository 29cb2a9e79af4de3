import type { Retriever } from '../protocol/kinds';

/** A longer query loses its middle. */
export const QUERY_LIMIT_CHARS = 20_000;

export interface Query {
  text: string;
  /** Defaults to `hybrid` when there is an embedder, else `bm25`. */
  retriever?: Retriever;
  /** Repository-relative paths of the files that are open. */
  openFiles?: readonly string[];
  /** The repository-relative folder of the package being worked in, in a monorepo. */
  packageFolder?: string;
  /** How long to wait for the embedder before falling back to BM25. */
  embedderWaitMs?: number;
}
