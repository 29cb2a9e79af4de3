import * as z from 'zod';
import type { Source } from './kinds';
import { FileInput } from './notes';
import { method, Target } from './method-schema';
import type { PendingErasures } from './sync';
import type { Span } from './voices';

/** A conversation as read from a file, without tool calls. */
export interface ConversationPreview {
  id: string;
  source: Source;
  title: string;
  cwd: string | null;
  path?: string;
  messages: { id: string; role: 'user' | 'assistant'; text: string; spans?: Span[]; at?: string }[];
}

export interface ConversationInfo {
  /** Unique in its project, which a plain transcript's id need not be. */
  key: string;
  id: string;
  title: string;
  source: Source;
  /** The time of its last message. */
  date: string;
  owed: boolean;
  private: boolean;
  path?: string;
}

export const conversationMethods = {
  /** What the walker would see. Stores nothing. */
  'transcripts/read': method(z.object({ inputs: z.array(FileInput).min(1) })).returns<{
    conversations: ConversationPreview[];
    warnings: string[];
  }>(),
  /** Newest first. */
  'history/list': method(z.object({ target: Target })).returns<{ conversations: ConversationInfo[] }>(),
  /** A private conversation is never walked. `conversation` is an id, the start of one, or a transcript's path. */
  'history/private': method(
    z.object({ target: Target, conversation: z.string().min(1), private: z.boolean() }),
  ).returns<ConversationInfo & PendingErasures>(),
};
