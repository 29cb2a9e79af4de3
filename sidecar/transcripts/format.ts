import type { Source } from '../protocol/kinds';
import type { TranscriptDraft } from './draft';
import type { JsonObject } from './json';
import type { Warnings } from './warnings';

/** The file being read. */
export interface TranscriptFile {
  /** Absent for bytes that a client sent. */
  path?: string;
  /** Its name without folder or extension, or `-` for standard input. */
  stem: string;
  warnings: Warnings;
}

/** Reads one file into a draft. It must not throw, however malformed a record is. */
export interface FormatReader {
  /** Called for each record in order. `place` names it in a warning. */
  addRecord(record: JsonObject, place: string): void;
  /** Called after the last record, for a format in which later records change earlier ones. */
  end?(): Promise<void>;
}

/** The working folder and repository of a conversation, which decide its project. */
export interface TranscriptOrigin {
  cwd?: string;
  /** The SHA-256 of the folder's path in hex, for a format that does not record the path itself. */
  cwdHash?: string;
  remote?: string;
}

/** How to recognise and read one agent's transcripts. */
export interface TranscriptFormat {
  source: Source;
  /** The name shown to users. */
  label: string;
  /** Whether a record can only be of this format. It should hold for most records, since the first may be damaged. */
  recognises(record: JsonObject): boolean;
  /** The name of a record's type, if the agent is not known to write it. Empty for such a record with no name. */
  unknownType(record: JsonObject): string | undefined;
  /** The origin that a record gives. Undefined means keep looking, and `{}` that no record will give one. */
  originIn(record: JsonObject): TranscriptOrigin | undefined;
  /** The origin from the agent's metadata files. Undefined when the path is not in this agent's folder layout. */
  originFromMetadata?(path: string): Promise<TranscriptOrigin | undefined>;
  /** The texts from hooks that a record shows the model was given. Absent if the format does not record them. */
  contextIn?(record: JsonObject): string[];
  /** Whether a record shows that the file is from a version of the agent that does not record them. */
  omitsContext?(record: JsonObject): boolean;
  createReader(draft: TranscriptDraft, file: TranscriptFile): FormatReader;
}
