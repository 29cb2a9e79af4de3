import type { NoteKind } from '../../../protocol/kinds';

/** Something worth keeping, before it is known whether it makes a note or updates one. */
export interface Finding {
  /**
   * Decides how it is matched to existing notes. A `rule` is one statement on one subject, a `settlement` is the
   * outcome of a discussion and may have many parts, and an `exception` only ever adds to a rule.
   */
  form: 'rule' | 'exception' | 'settlement' | 'result' | 'command';
  kind: NoteKind;
  body: string;
  turns: number[];
  /** Words to name a new note by, when the body's own would do worse. */
  title?: string;
  files?: string[];
  cues?: string;
  /** Whether the speakers said that it changes something decided earlier. */
  amends?: boolean;
  /** The bodies of earlier findings in the conversation that no longer hold, or that this one takes in. */
  replaces?: string[];
}
