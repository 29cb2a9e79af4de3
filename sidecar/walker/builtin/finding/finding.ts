import type { NoteKind } from '../../../protocol/kinds';

/** Something worth keeping, before it is known whether it makes a note or updates one. */
export interface NoteCandidate {
  /**
   * Decides how it is matched to existing notes. A `rule` is one statement on one subject, a `settlement` is the
   * outcome of a discussion and may have many parts, and an `exception` only ever adds to a rule. A `result` (a fault and
   * its repair) and a `design` (how finished work behaves) are replaced whole.
   */
  form: 'rule' | 'exception' | 'settlement' | 'result' | 'design' | 'command';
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

/** What a piece of work came to, before it is known what vouches for it. */
export type WorkSummary = Pick<NoteCandidate, 'form' | 'body' | 'title' | 'turns'>;
