// The typed client's public types. They import nothing that depends on zod, so a harness needs no other package's types.
import type { Author, NoteKind, Retriever } from '../../protocol/kinds';

export interface MemoryOptions {
  /** A folder of the project to use. The default is the working folder. */
  cwd?: string;
  /** A folder or a project's name, in place of `cwd`. With `db` it is only a label. */
  project?: string;
  /** A store file to use in place of the project's. */
  db?: string;
  /** Waymark's own folder. The default is `$WAYMARK_HOME`, else `~/.waymark`. */
  home?: string;
  /** How long a call may take: 10 seconds by default. `extract` may call a model, and has 10 minutes. */
  timeoutMs?: number;
}

/** One line of a plain transcript. */
export interface PlainMessage {
  role: 'user' | 'assistant' | 'tool';
  content: string | { type: 'text'; text: string }[];
  id?: string;
  /** Such as `2026-03-04T10:00:00Z`. */
  timestamp?: string;
  name?: string;
  tool_calls?: unknown[];
}

/** The fields of a note that the client promises. */
export interface ClientNote {
  name: string;
  description: string;
  body: string;
  kind: NoteKind;
  author: Author;
  pinned: boolean;
  files: string[];
  /** When it was said, not when it was filed. */
  date: string;
}

export interface ClientHit extends ClientNote {
  score: number;
}

export interface InjectOptions {
  budgetBytes?: number;
  retriever?: Retriever;
  /** Your id for the conversation, which is then given each note once. */
  conversation?: string;
  /** Adds the standing notes, for a first prompt or the first after a compaction. */
  start?: boolean;
}

export interface Injection {
  outcome: 'found' | 'nothing' | 'off' | 'failed';
  /** Empty unless something was found. */
  block: string;
  notes: ClientHit[];
  error?: { code: string; message: string };
}

/** What `extract` did. The counts are of notes. */
export interface Extraction {
  created: number;
  updated: number;
  protected: number;
  calls: number;
  /** Null when no price is on file. */
  usd: number | null;
  /** What calls through an agent's plan would cost at list price. It is not charged. */
  listUsd?: number;
  /** Lines that could not be read. */
  warnings: string[];
}

/** Every method but `inject` rejects with an `Error` that has a stable `code`. There is nothing to close. */
export interface MemoryClient {
  /** The block for a prompt. It never rejects, so that a prompt can always go on without memory. */
  inject(query: string, options?: InjectOptions): Promise<Injection>;
  /** Ranks the notes, however weak the match. */
  search(query: string, options?: { limit?: number; retriever?: Retriever }): Promise<ClientHit[]>;
  /** Files a conversation, given as its messages or as a transcript's path. Turns already filed are skipped. */
  extract(conversation: readonly PlainMessage[] | string, options?: { distiller?: string }): Promise<Extraction>;
  remember(name: string, body: string, options?: { kind?: NoteKind }): Promise<ClientNote>;
  /** Marks a note as wrong, which takes it out of recall. */
  reject(name: string, reason?: string): Promise<ClientNote>;
}
