import * as vscode from 'vscode';
import * as z from 'zod/mini';
import type { DeliveredNoteRef } from '../../../sidecar/protocol/chat';
import { WaymarkError } from '../../../sidecar/protocol/errors';
import { STATEMENT_KINDS } from '../../../sidecar/protocol/kinds';
import type { Host } from '../../host';
import { recordCarve, toHandedNote } from '../turn-record';
import { noteLink, writeNotice, showProblem } from '../notices';
import type { ParticipantTurn } from '../participant-turn';
import { toAbortSignal } from '../cancellation';
import { withFixInMessage } from '../../fix-button';
import { parseInput, type Tool } from './tool';

const Remember = z.object({ name: z.string(), body: z.string(), kind: z.optional(z.enum(STATEMENT_KINDS)) });
const Recall = z.object({ query: z.string() });

/** The tools that the manifest contributes. The sidecar enforces consent and the recall settings. */
const HANDLERS = {
  async waymark_remember(host: Host, cwd: string, input: unknown, signal: AbortSignal) {
    const { name } = await host.request('tools/remember', { cwd, ...parseInput(Remember, input) }, signal);
    return { output: `Kept as "${name}".`, summary: `Kept ${noteLink({ name, cwd })}`, notes: [], carved: name };
  },
  async waymark_recall(host: Host, cwd: string, input: unknown, signal: AbortSignal) {
    const { block, notes } = await host.request('tools/recall', { cwd, ...parseInput(Recall, input) }, signal);
    const links = notes.map(({ name, scope }) => noteLink({ name, scope, cwd })).join(', ');
    const summary = links ? `Looked up ${links}` : 'Searched memory and found nothing';
    return { output: block || 'No note matches that.', summary, notes, carved: undefined };
  },
};

const PROGRESS_LABELS: Record<string, string> = {
  waymark_remember: 'Keeping a note',
  waymark_recall: 'Searching memory',
};

export const MEMORY_TOOLS = Object.keys(HANDLERS);

/** Lets agent mode, and any other participant, remember and recall. */
export function registerMemoryTools(host: Host): void {
  for (const [name, act] of Object.entries(HANDLERS)) {
    const tool = vscode.lm.registerTool(name, {
      prepareInvocation: () => ({ invocationMessage: PROGRESS_LABELS[name] }),
      async invoke({ input }, token) {
        const target = host.target();
        if (!target) throw new Error('No folder is open, so there is no memory. Go on without it.');
        const { output } = await act(host, target.cwd, input, toAbortSignal(token)).catch((error: unknown) => {
          throw withFixInMessage(error);
        });
        return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(output)]);
      },
    });
    host.context.subscriptions.push(tool);
  }
}

const Manifest = z.object({
  contributes: z.object({
    languageModelTools: z.array(
      z.object({ name: z.string(), modelDescription: z.string(), inputSchema: z.optional(z.looseObject({})) }),
    ),
  }),
});

/** The same tools for our own participant: on its conversation's project, and with a link to each note. */
export function memoryTools(
  { host, stream, signal, record }: ParticipantTurn,
  cwd: string,
  lookedUp: DeliveredNoteRef[],
): Tool[] {
  const contributed = Manifest.parse(host.context.extension.packageJSON).contributes.languageModelTools;
  return Object.entries(HANDLERS).map(([name, act]) => {
    const { modelDescription = '', inputSchema } = contributed.find((tool) => tool.name === name) ?? {};
    return {
      name,
      description: modelDescription,
      inputSchema,
      async run(input) {
        const { output, summary, notes, carved } = await act(host, cwd, input, signal).catch((error: unknown) => {
          if (error instanceof Error && !signal.aborted) {
            const problem = error instanceof WaymarkError ? error : { message: error.message };
            showProblem(stream, `${PROGRESS_LABELS[name] ?? name} failed.`, problem);
          }
          throw withFixInMessage(error);
        });
        if (carved !== undefined) recordCarve(record, carved);
        lookedUp.push(...notes.map(toHandedNote));
        writeNotice(stream, `$(bookmark) ${summary}`);
        return { output, ok: true };
      },
    };
  });
}
