import * as z from 'zod';
import type { ConversationInfo } from './conversations';
import type { Failure } from './errors';
import type { RecallRecord } from './evidence';
import type { NoteKind, Source } from './kinds';
import { method, Target } from './method-schema';
import type { PendingErasures } from './sync';
import type { Chip } from './walks';
import type { Span } from './voices';

export const LONGEST_TITLE_CHARS = 200;

export interface FoundConversation extends ConversationInfo {
  /** An excerpt of the message that matches best, and its id. Absent when only the title matches. */
  excerpt?: string;
  message?: string;
  /** The word or phrase in the excerpt that matched, as it is written there. */
  match?: string;
}

export interface ShownCall {
  name: string;
  command?: string;
  paths?: string[];
  /** Absent when the transcript does not say. */
  outcome?: 'ok' | 'failed' | 'declined';
}

export interface ShownMessage {
  id: string;
  role: 'user' | 'assistant' | 'tool';
  text: string;
  /** Whose words each part is, for a `user` message that is not all the person's own. */
  spans?: Span[];
  at: string;
  call?: ShownCall;
}

export interface ShownTurn {
  /** Counted from 1. */
  number: number;
  /** The agent that took it, if that is known. A conversation that was continued or cloned can have several. */
  agent?: Source;
  /** The user's message comes first, unless the transcript opens without one. */
  messages: ShownMessage[];
  files: { path: string; wrote: boolean }[];
  /** The recalls that returned notes or failed, for as long as the recall log keeps them. */
  recalls: Pick<RecallRecord, 'id' | 'event' | 'notes' | 'shadow' | 'failure'>[];
  /** The walks that ended in this turn. */
  chips: Chip[];
  /** Set when a crash cut the reply short. */
  interrupted?: true;
}

export interface ShownConversation extends ConversationInfo {
  turns: ShownTurn[];
  /** Why the walker would not or could not walk it. `standing` is true while that cause still keeps turns owed. */
  notices: (Failure & { at: string; standing: boolean })[];
}

/** The project's notes as of the end of a turn. A note counts from when it was said, not from when it was filed. */
export interface NotesAtTurn {
  total: number;
  /** What the turn changed, and then the latest of the rest. */
  notes: { name: string; kind: NoteKind; description: string; change?: 'new' | 'updated' | 'retired' }[];
}

export interface Deletion {
  conversation: ConversationInfo;
  /** The notes that came from this conversation alone, and whether they were forgotten. */
  notes: string[];
  forgotten: boolean;
  /** Those that also came from it alone, but are pinned, edited or shared, and so are never forgotten with it. */
  kept: string[];
  /** The titles of the copies and forks that keep some of its turns. */
  sharedWith: string[];
}

export interface Handoff {
  conversation: ConversationInfo;
  /** Oldest first. `name` is absent for work that is not filed yet. */
  episodes: { name?: string; date: string; body: string }[];
}

/** `conversation` is a key, an id, the start of an id, or a transcript's path. */
const Named = z.object({ target: Target, conversation: z.string().min(1) });
const TurnNumber = z.number().int().min(1);

export const historyMethods = {
  /** Like `history/list`, but scans no agent's files. Omits `conversations` if `known` is still the current revision. */
  'history/watch': method(z.object({ target: Target, known: z.string().optional() })).returns<{
    revision: string;
    conversations?: ConversationInfo[];
  }>(),
  /** The conversations that match some words, "quoted phrases" or a question, best first. Private ones are searched too. */
  'history/search': method(
    z.object({ target: Target, query: z.string().max(2000), limit: z.number().int().min(1).default(200) }),
  ).returns<{ conversations: FoundConversation[]; more: boolean }>(),
  /** Omits `conversation` if `known` is still the current revision. */
  'history/show': method(Named.extend({ known: z.string().optional() })).returns<{
    revision: string;
    conversation?: ShownConversation;
  }>(),
  /** What was done and what was left in a conversation: by default, the latest on this branch that holds any work. */
  'history/handoff': method(Named.partial({ conversation: true })).returns<Handoff>(),
  'history/memory': method(Named.extend({ turn: TurnNumber })).returns<NotesAtTurn>(),
  'history/rename': method(Named.extend({ title: z.string() })).returns<ConversationInfo>(),
  /** Copies it, through a turn or whole, as a conversation of `@waymark`. The ledger's marks hold for both. */
  'history/clone': method(Named.extend({ turn: TurnNumber.optional() })).returns<ConversationInfo>(),
  /** Never touches the agent's own file. With `dryRun` it only says what it would do. */
  'history/delete': method(
    Named.extend({ forgetNotes: z.boolean().default(false), dryRun: z.boolean().default(false) }),
  ).returns<Deletion & PendingErasures>(),
  /**
   * The turns to send to a model when the conversation is continued, up to the message whose key is `through` or else
   * to the last. Returns the key at which it stopped. Private turns are left out.
   */
  'history/context': method(Named.extend({ through: z.string().optional() })).returns<{
    conversation: ConversationInfo;
    through: string;
    turns: { agent?: Source; prompt: string; reply: string }[];
    /** The last turn, for a person to read: their own words, and the end of the reply without its tool calls. */
    lastSaid: { prompt: string; reply: string };
  }>(),
};
