import * as vscode from 'vscode';
import type { EarlierBlock, HandedNote } from '../../sidecar/protocol/chat';
import { failureOf } from '../../sidecar/protocol/errors';
import type { Target } from '../../sidecar/protocol/table';
import { attachedUris } from './attachments';
import { handed } from './record';
import { noteLink, plain, remark } from './remarks';
import type { Turn } from './turn';
import { within } from './waiting';

const RECALL_DEADLINE_MS = 5000;
const MOST_OPEN_FILES = 50;

export interface Recollection {
  outcome: 'on' | 'off' | 'failed';
  /** What goes before the person's message. */
  block: string;
  time?: string;
  notes: (HandedNote & { name: string })[];
  /** For each past turn, its block as it stands now. Absent unless the outcome is `on`. */
  earlier?: Omit<EarlierBlock, 'notes'>[];
}

const nothing = (outcome: Recollection['outcome']): Recollection => ({ outcome, block: '', notes: [] });

/** Recalls for a message and shows what was found. If that fails or is late, it says so and the answer goes on. */
export async function recallFor(turn: Turn): Promise<Recollection> {
  const { host, stream, target, signal } = turn;
  if (!target) return nothing('off');
  let fault = 'Recall took too long.';
  try {
    const recollection = await within(RECALL_DEADLINE_MS, signal, recall(turn, target));
    if (recollection) {
      host.warn('recall');
      const links = recollection.notes.map(({ name, scope }) => noteLink({ name, scope, ...target }));
      if (links.length > 0) remark(stream, `$(bookmark) Recalled ${links.join(', ')}`);
      return recollection;
    }
  } catch (error) {
    fault = failureOf(error).message;
  }
  signal.throwIfAborted();
  host.warn('recall', `The last answer went without memory. ${fault}`);
  remark(stream, `$(warning) **Answering without memory.** ${plain(fault)}`);
  return nothing('failed');
}

async function recall({ host, request, conversation, past, record }: Turn, target: Target): Promise<Recollection> {
  const inHistory = new Set(past.flatMap(({ recalled }) => recalled.map(({ version }) => version)));
  const missed = [...conversation.given.values()].filter(({ version }) => !inHistory.has(version));
  const open = [...attachedUris(request), ...vscode.window.visibleTextEditors.map(({ document }) => document.uri)];
  const fresh = await host.request('recall/prompt', {
    target,
    conversation: { source: 'waymark', id: conversation.id },
    prompt: request.prompt,
    lastReply: past.at(-1)?.reply,
    openFiles: open.flatMap((uri) => (uri.scheme === 'file' ? uri.fsPath : [])).slice(0, MOST_OPEN_FILES),
    alsoProjects: record.alsoProjects,
  });
  if (fresh.outcome === 'off') return nothing('off');
  for (const note of fresh.notes) conversation.given.set(note.id, handed(note));

  const { blocks } = await host.request('chat/blocks', {
    target,
    blocks: [
      missed.filter(({ id }) => !fresh.notes.some((note) => note.id === id)),
      ...past.flatMap(({ recalled, lookedUp }) => [recalled, lookedUp]),
    ],
  });
  const [again, ...pairs] = blocks;
  return {
    outcome: 'on',
    block: [again?.block, fresh.block].filter(Boolean).join('\n'),
    time: fresh.time,
    notes: [...(again?.notes ?? []), ...fresh.notes.map((note) => ({ ...handed(note), name: note.name }))],
    earlier: past.map((_, index) => {
      const [recalled, lookedUp] = pairs.slice(2 * index);
      return { block: recalled?.block ?? '', intact: recalled?.intact === true && lookedUp?.intact === true };
    }),
  };
}
