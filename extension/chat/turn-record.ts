import * as vscode from 'vscode';
import * as z from 'zod/mini';
import type { DeliveredNoteRef } from '../../sidecar/protocol/chat';
import type { Hit } from '../../sidecar/protocol/recall';

const Notes = z.array(
  z.object({
    id: z.string(),
    version: z.string(),
    contradictedBy: z.optional(z.array(z.string())),
    scope: z.enum(['project', 'user']),
    project: z.optional(z.string()),
  }),
);

/** Metadata that the editor saves with each response. `forget` cannot erase it, so it holds no note's text. */
const TurnRecord = z.object({
  conversation: z.string(),
  /** The folder whose project the conversation belongs to. */
  cwd: z.optional(z.string()),
  /** Ids of the other projects that it recalls from. */
  alsoProjects: z.array(z.string()),
  /** The names of the manual instructions that apply. */
  instructions: z.optional(z.array(z.string())),
  /** The names of the notes that were carved in this chat, by `/remember` or by the model. */
  carved: z.optional(z.array(z.string())),
  /** For `/continue`: the key of the stored conversation, and of its last message at that time. */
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
export type RecordedExchange = NonNullable<TurnRecord['exchange']>;
export type PastTurn = RecordedExchange & { prompt: string };

export function recordOf({ metadata }: vscode.ChatResult): TurnRecord | undefined {
  return TurnRecord.safeParse(metadata?.waymark).data;
}

export function recordCarve(record: TurnRecord, name: string): void {
  record.carved = [...new Set([...(record.carved ?? []), name])];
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
    // Turns from before `/continue` do not belong to the continued conversation.
    if (record && JSON.stringify(record.continues) !== JSON.stringify(latest?.continues)) past.length = 0;
    latest = record ?? latest;
    if (record?.exchange) past.push({ ...record.exchange, prompt });
  }
  return { latest, past };
}

export function toHandedNote({ id, version, scope, project, contradictedBy }: Hit): DeliveredNoteRef {
  return { id, version, scope, project: project?.id, contradictedBy };
}

/** Parses the text after `/instruction`: a name, which may be quoted, and an optional message. */
export function splitInstruction(text: string): { name: string; message: string } {
  const [whole = '', quoted, word = ''] = /^\s*(?:"([^"]+)"|(\S+))\s*/.exec(text) ?? [];
  return { name: quoted ?? word, message: text.slice(whole.length).trim() };
}
