import * as vscode from 'vscode';
import * as z from 'zod/mini';
import type { HandedNote } from '../../sidecar/protocol/chat';
import type { Hit } from '../../sidecar/protocol/recall';

const Notes = z.array(
  z.object({
    id: z.string(),
    version: z.string(),
    scope: z.enum(['project', 'user']),
    project: z.optional(z.string()),
  }),
);

/** What the editor keeps for us with each response. It outlives `forget`, so it holds no note's words. */
const TurnRecord = z.object({
  conversation: z.string(),
  /** The folder whose project the conversation belongs to. */
  cwd: z.optional(z.string()),
  /** Ids of the other projects that it draws on. */
  alsoProjects: z.array(z.string()),
  /** The names of the manual instructions that have been pulled in. */
  instructions: z.optional(z.array(z.string())),
  /** The keys of the stored conversation that this chat goes on from, and of its last message at that time. */
  continues: z.optional(z.object({ key: z.string(), through: z.string() })),
  /** Absent for a slash command, which the model never sees. */
  exchange: z.optional(
    z.object({
      turn: z.string(),
      /** The notes of the block before the message, and those that the model looked up. */
      recalled: Notes,
      lookedUp: Notes,
      recall: z.optional(z.string()),
      time: z.optional(z.string()),
      reply: z.string(),
    }),
  ),
});
export type TurnRecord = z.infer<typeof TurnRecord>;
export type Exchange = NonNullable<TurnRecord['exchange']>;
export type PastTurn = Exchange & { prompt: string };

export function recordOf({ metadata }: vscode.ChatResult): TurnRecord | undefined {
  return TurnRecord.safeParse(metadata?.waymark).data;
}

/** The latest record, and the turns that went to a model. */
export function readHistory({ history }: vscode.ChatContext): { latest?: TurnRecord; past: PastTurn[] } {
  const past: PastTurn[] = [];
  let latest: TurnRecord | undefined;
  let prompt = '';
  for (const entry of history) {
    if (entry instanceof vscode.ChatRequestTurn) {
      prompt = entry.command === 'instruction' ? splitInstruction(entry.prompt).message : entry.prompt;
      continue;
    }
    const record = recordOf(entry.result);
    // What a chat held before `/continue` is no part of the conversation that it goes on with.
    if (record && JSON.stringify(record.continues) !== JSON.stringify(latest?.continues)) past.length = 0;
    latest = record ?? latest;
    if (record?.exchange) past.push({ ...record.exchange, prompt });
  }
  return { latest, past };
}

export function handed({ id, version, scope, project }: Hit): HandedNote {
  return { id, version, scope, project: project?.id };
}

/** What follows `/instruction`: a name, and perhaps a message. */
export function splitInstruction(text: string): { name: string; message: string } {
  const [whole = '', quoted, word = ''] = /^\s*(?:"([^"]+)"|(\S+))\s*/.exec(text) ?? [];
  return { name: quoted ?? word, message: text.slice(whole.length).trim() };
}
