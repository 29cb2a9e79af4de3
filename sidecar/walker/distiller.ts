import type { BillingContext } from '../models/billing/meter';
import type { Bill } from '../protocol/bill';
import type { Author, NoteKind } from '../protocol/kinds';
import type { Applies } from '../protocol/notes';
import type { Message } from '../transcripts/transcript';

/** A user's message and the reply to it, or the part of them that one walk sees. */
export interface Turn {
  /** Counts from 1 within one request, background first. */
  number: number;
  /** In order. A tool message has `call.shown` only when the distiller may see it. */
  messages: Message[];
}

/** A note that is already in the store. */
export interface KnownNote {
  name: string;
  description: string;
  body: string;
  kind: NoteKind;
  author: Author;
  date: string;
  files?: string[];
  applies?: Applies;
}

/** A piece of work in or just before the new turns, for a model to word as an episode. */
export interface WorkOutline {
  id: number;
  /** The numbers of its new turns. */
  turns: number[];
  /** Whether it changed any file. A model is not told which, since tool calls are shown only by the user's choice. */
  changed: boolean;
  /** What its episode says so far. */
  soFar?: string;
}

export interface WorkWording {
  id: number;
  asked?: string;
  account?: string;
  left?: string;
  /** Why it was reverted or is reported broken. */
  failed?: string;
}

export interface DistilRequest {
  work?: WorkOutline[];
  /** Turns that were already walked, oldest first. They are context only, and yield no notes. */
  background: Turn[];
  /** The unmarked turns. Never empty, and within the distiller's `capacityChars`. */
  turns: Turn[];
  /** Finds the active notes closest in wording to some text, best first. */
  related: (text: string, limit: number) => KnownNote[];
  /** The most recently saved active notes, latest first. */
  recent?: (limit: number) => KnownNote[];
  /** The person's messages in conversations that began after these turns but were filed first, oldest first. */
  saidLater?: () => Promise<Message[]>;
  /** Whether the distiller may answer `wait`, to see these turns again with later ones. */
  mayWait: boolean;
}

/** A note as a distiller proposes it. An existing name updates that note. */
export interface NoteDraft {
  name: string;
  body: string;
  description?: string;
  kind?: NoteKind;
  /**
   * The numbers of its source turns. The default is all the new turns. A draft that cites only background is dropped.
   */
  turns?: number[];
  files?: string[];
  applies?: Applies;
  /** The names of notes that it is renamed, split or merged from. They are retired. */
  replaces?: string[];
  /** True to add `body` to the end of the named note's, in place of replacing it. */
  append?: boolean;
  /** Text to take the note's cues from. The default is its turns and the user's messages just before them. */
  cues?: string;
  /** For a draft that names a carve: whether the two cannot both hold. Judged from their words when absent. */
  conflicts?: boolean;
}

export interface NoteChanges {
  notes: NoteDraft[];
  /** The names of notes that no longer hold. */
  retire: string[];
  /** The names of notes that the person has said again, unchanged. */
  reinforce?: string[];
}

export type DistilResult = { kind: 'wait' } | ({ kind: 'notes'; work?: WorkWording[] } & NoteChanges);

/** Turns conversation into draft notes. It is the built-in extractor (`builtin/`) or a model (`model/`). */
export interface Distiller {
  /** What the ledger records: `builtin`, or the model's name. */
  name: string;
  /** The most characters of new turns that one request may hold. */
  capacityChars: number;
  /** What a request is likely to cost, worked out without a call. */
  estimate(request: DistilRequest): Bill;
  /** Rejects with a `WaymarkError` on any failure, an unreadable reply included. */
  distil(request: DistilRequest, payer: BillingContext): Promise<DistilResult>;
}
