import type { Retriever } from '../protocol/kinds';
import type { Hit, Ranking } from '../protocol/recall';
import type { Finding } from '../protocol/sidecar';
import type { Shelf } from './ranking';

export interface Query {
  text: string;
  /** The default is the best that is set up. */
  retriever?: Retriever;
  /** Repository-relative paths of the files that are open. */
  openFiles?: readonly string[];
  /** The repository-relative folder of the package being worked in, in a monorepo. */
  packageFolder?: string;
  /** How long to wait for the embedder before answering lexically. */
  embedderWaitMs?: number;
}

export interface Judged extends Ranking {
  /** The best candidates in order, each with the gate's verdict and the reason for it in a few words. */
  hits: (Hit & { relevant: boolean; because: string })[];
}

/** Finds notes for a query. What is then injected is not its concern. */
export interface Ranker {
  /** Ranks, with no gate. */
  search(shelves: readonly Shelf[], query: Query, limit: number): Promise<Ranking>;
  /** Ranks, and says which of the candidates pass the relevance gate. */
  judge(shelves: readonly Shelf[], query: Query): Promise<Judged>;
  /** What `doctor` says of the embedder. */
  findings(): Finding[] | Promise<Finding[]>;
  /** True while notes are being embedded. */
  busy(): boolean;
  close(): void;
}
