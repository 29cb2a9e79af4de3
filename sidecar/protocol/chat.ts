import * as z from 'zod';
import type { Bill } from './bill';
import type { Note } from './notes';
import type { OffReason } from './projects';
import { method, Scope, Target } from './method-schema';

const Id = z.string().min(1).max(500);
const Fields = z.record(z.string(), z.unknown());

export const ChatToolCall = z.object({ id: z.string().min(1), name: z.string(), input: Fields });
export type ChatToolCall = z.infer<typeof ChatToolCall>;

export const ChatMessage = z.union([
  z.object({ role: z.literal('system'), text: z.string() }),
  z.object({ role: z.literal('user'), text: z.string() }),
  z.object({ role: z.literal('assistant'), text: z.string(), calls: z.array(ChatToolCall) }),
  z.object({ role: z.literal('tool'), text: z.string(), call: z.string().min(1) }),
]);
export type ChatMessage = z.infer<typeof ChatMessage>;

export const ChatPrompt = z.object({
  messages: z.array(ChatMessage).min(1),
  tools: z.array(z.object({ name: z.string(), description: z.string(), schema: Fields.optional() })).default([]),
  mustCallTool: z.boolean().optional(),
  maxOutputTokens: z.number().int().positive(),
});
export type ChatPrompt = z.infer<typeof ChatPrompt>;

export interface ChatReply {
  /** The whole text that `chat/text` streamed. */
  text: string;
  calls: ChatToolCall[];
  stop: 'done' | 'cut-off' | 'refused';
  /** The cost of every attempt, failed ones included. */
  bill: Bill;
  /** How much of the model's context window the request and its reply fill. */
  context: { usedTokens: number; windowTokens: number };
}

/** One thing that the assistant said or did in its reply. A tool's output is never sent. */
export const ChatStep = z.union([
  z.object({ text: z.string() }),
  z.object({
    tool: z.string(),
    input: Fields,
    ok: z.boolean().optional(),
    /** For a call that has no result: it is running, it waits for the user's approval, or the user declined it. */
    state: z.enum(['running', 'asking', 'declined']).optional(),
  }),
]);
export type ChatStep = z.infer<typeof ChatStep>;

/** Refers to the version of a note that was sent to a model. It holds none of the note's text. */
export const DeliveredNoteRef = z.object({
  id: Id,
  version: Id,
  scope: Scope,
  /** The later notes that it was marked as contradicted by. */
  contradictedBy: z.array(Id).optional(),
  /** The id of its project, when that is not the conversation's own. */
  project: Id.optional(),
});
export type DeliveredNoteRef = z.infer<typeof DeliveredNoteRef>;

export interface EarlierBlock {
  block: string;
  /** False once one of the notes has been forgotten or rejected. The block then leaves it out. */
  intact: boolean;
  notes: (DeliveredNoteRef & { name: string })[];
}

export const chatMethods = {
  /**
   * Stores a turn of the editor's chat participant and schedules its walk. It is sent before the model is called, and
   * again with `reply` when the turn ends for any reason. In between, calls with `growing` give the reply so far, which
   * is stored as interrupted if the client or the sidecar dies. While memory is off it stores nothing and returns why.
   */
  'chat/store': method(
    z.object({
      target: Target,
      conversation: Id,
      turn: Id,
      at: z.iso.datetime(),
      prompt: z.string(),
      reply: z.array(ChatStep).optional(),
      growing: z.boolean().optional(),
      /** The key of a stored conversation, of any agent, that the turn is added to. */
      continues: z.string().min(1).optional(),
      /** The client calls `checkpoints/take` itself, and changes no file until that has answered. */
      holdsEdits: z.boolean().optional(),
      /** The seat name of the model that answers. */
      model: z.string().min(1).optional(),
    }),
  ).returns<{ off?: OffReason; deleted?: true }>(),
  /** Renders the blocks of earlier turns again, one for each list, so that the editor need not store any note's text. */
  'chat/blocks': method(z.object({ target: Target, blocks: z.array(z.array(DeliveredNoteRef)) })).returns<{
    blocks: EarlierBlock[];
  }>(),
  /** Carves the user's "name: text", or a bare text under a new name made from its words. `replaced` is the earlier body. */
  'chat/remember': method(z.object({ target: Target, text: z.string() })).returns<{ note: Note; replaced?: string }>(),
  /** Calls one of the user's models. The text streams to the caller as `chat/text`. It is billed, and not capped. */
  'chat/complete': method(
    ChatPrompt.extend({ call: Id, model: z.string().min(1), target: Target.optional() }),
  ).returns<ChatReply>(),
};

export interface ChatEvents {
  /** The next piece of a reply. Sent only to the client that made the call. */
  'chat/text': { call: string; text: string };
}
