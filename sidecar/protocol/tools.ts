import * as z from 'zod';
import { STATEMENT_KINDS } from './kinds';
import type { Note, NoteRecord } from './notes';
import type { Recalled } from './recall';
import { method } from './method-schema';

/** A tool can reach only the project of the agent's working folder. */
const InFolder = z.object({ cwd: z.string().min(1) });
const Named = InFolder.extend({ name: z.string() });

export interface ConversationPage {
  id: string;
  turns: { number: number; date: string; text: string }[];
  totalTurns: number;
}

/** What an assistant may do with memory. Each obeys consent, the project's switch and the master switch. */
export const toolMethods = {
  /** The best matches as a block, with no gate, since the assistant asked for them. */
  'tools/recall': method(InFolder.extend({ query: z.string() })).returns<Recalled>(),
  'tools/read': method(Named).returns<NoteRecord>(),
  /** `name` is a conversation's id, or the name of a note that came from one. */
  'tools/readConversation': method(
    Named.extend({ turn: z.number().int().min(1).optional() }),
  ).returns<ConversationPage>(),
  /** Carves a note with the author `agent`. It cannot overwrite the user's own notes. */
  'tools/remember': method(
    Named.extend({ body: z.string(), kind: z.enum(STATEMENT_KINDS).optional() }),
  ).returns<Note>(),
  'tools/reject': method(Named.extend({ reason: z.string().max(2000).optional() })).returns<Note>(),
};
