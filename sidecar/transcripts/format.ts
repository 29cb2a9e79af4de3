import type { Source } from '../protocol/kinds';
import type { TranscriptDraft } from './draft';
import type { Fields } from './json';
import type { Warnings } from './warnings';

/** The file that a reader is reading. */
export interface TranscriptFile {
  /** Absent for bytes that a client handed over. */
  path?: string;
  /** Its name without folder or extension, or `-` for standard input. */
  stem: string;
  warnings: Warnings;
}

/** Reads one file into a draft. It throws on no record, however odd. */
export interface Reader {
  /** Called for each record in order. `place` names it in a warning. */
  take(record: Fields, place: string): void;
  /** Called after the last record, for a format in which later records change earlier ones. */
  end?(): Promise<void>;
}

/** Where a conversation took place. */
export interface Origin {
  cwd?: string;
  /** The SHA-256 of the folder's path in hex, from a file that records nothing better. */
  cwdHash?: string;
  remote?: string;
}

export interface Format {
  source: Source;
  /** What people call it. */
  label: string;
  /** Whether a record can only be of this format. It should hold for most records, since the first may be damaged. */
  recognises(record: Fields): boolean;
  /** What a record says of the origin. Undefined when a later record may say it. */
  originIn(record: Fields): Origin | undefined;
  /** The origin as the agent notes it in other files. Undefined when the path is not laid out as this agent's are. */
  originBeside?(path: string): Promise<Origin | undefined>;
  open(draft: TranscriptDraft, file: TranscriptFile): Reader;
}
