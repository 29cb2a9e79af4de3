import type { TranscriptFormat } from '../transcripts/format';
import type { ParsedRecord } from '../transcripts/records';
import type { HookDialect } from './hook-dialect';
import type { SettingsDialect } from './settings-dialect';

/** In a layout's route, stands for each subfolder. */
export const ANY_FOLDER = '*';

/** Where transcript files lie within a history folder. */
export interface HistoryLayout {
  /** Each route is the subfolders that lead to transcripts. */
  routes: string[][];
  /** The names of transcripts, without those of subagents. */
  file: RegExp;
}

/**
 * A history that is kept in databases, which are the files that the adapter's layouts find. Each conversation has a path
 * of the adapter's making, which stands wherever a transcript file's would, and its rows are read as that file's records.
 */
export interface HistoryDatabase {
  /** The names by which a database is known outside its history folder. */
  file: RegExp;
  /** The paths of the conversations in a database, oldest first. Rejects if it cannot be read. */
  list(file: string): Promise<string[]>;
  /** Whether a path is of this adapter's making. It opens nothing. */
  holds(path: string): boolean;
  /** Changes when the conversation does. Undefined when it is gone. */
  stamp(path: string): string | undefined;
  /** When the conversation began, in Unix milliseconds, if `list` has given it. */
  createdAt(path: string): number | undefined;
  /** The conversation in order, as records that one of the adapter's formats recognises. */
  records(path: string): AsyncIterable<ParsedRecord[]>;
}

/** All that the sidecar knows of one agent. */
export interface AgentAdapter {
  /** True if it was written from documents and samples, and the real program has never been run with it. */
  untested?: true;
  formats: readonly TranscriptFormat[];
  layouts: readonly HistoryLayout[];
  database?: HistoryDatabase;
  /** A live prompt's text as its reader will find it, for an agent that adds to what was typed. */
  typedText?: (content: unknown) => string;
  /** The files in a project that it gives its model unasked. */
  instructionFiles: readonly string[];
  hooks: HookDialect;
  settings: SettingsDialect;
}
