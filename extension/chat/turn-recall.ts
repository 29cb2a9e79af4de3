import * as vscode from 'vscode';
import type { EarlierBlock, DeliveredNoteRef } from '../../sidecar/protocol/chat';
import { failureOf } from '../../sidecar/protocol/errors';
import type { Target } from '../../sidecar/protocol/method-schema';
import type { Hit } from '../../sidecar/protocol/recall';
import type { EditorProblem } from '../../webview/shared/messages';
import { attachedUris } from './attachments';
import { toHandedNote } from './turn-record';
import { noteLink, escapeText, writeNotice, showProblem } from './notices';
import type { ParticipantTurn } from './participant-turn';
import { withDeadline } from './cancellation';

const RECALL_DEADLINE_MS = 5000;
const MAX_OPEN_FILES = 50;

export interface TurnRecall {
  outcome: 'on' | 'off' | 'shadow' | 'failed';
  /** The memory block that precedes the user's message. */
  block: string;
  /** The block's id in the recall log, if the log holds all of it. */
  recall?: string;
  time?: string;
  links: string[];
  notes: (DeliveredNoteRef & { name: string })[];
  /** Each past turn's block, without notes that have since been withdrawn. Absent unless the outcome is `on`. */
  earlier?: Omit<EarlierBlock, 'notes'>[];
}

const emptyRecall = (outcome: TurnRecall['outcome']): TurnRecall => ({ outcome, block: '', links: [], notes: [] });

/**
 * Recalls notes for a message and links to them. On a failure or a timeout it warns, and the answer goes on without
 * memory.
 */
export async function recallForTurn(turn: ParticipantTurn): Promise<TurnRecall> {
  const { stream, target, signal } = turn;
  if (!target) return emptyRecall('off');
  let problem: EditorProblem = { message: 'Recall took too long.' };
  try {
    const result = await withDeadline(RECALL_DEADLINE_MS, signal, recall(turn, target));
    if (result) {
      const { links } = result;
      if (links.length > 0) writeNotice(stream, `$(bookmark) Recalled ${links.join(', ')}`);
      return result;
    }
  } catch (error) {
    problem = failureOf(error);
  }
  signal.throwIfAborted();
  showProblem(stream, 'Answering without memory.', problem);
  return emptyRecall('failed');
}

async function recall(turn: ParticipantTurn, target: Target): Promise<TurnRecall> {
  const { host, request, conversation, past, record } = turn;
  const open = [...attachedUris(request), ...vscode.window.visibleTextEditors.map(({ document }) => document.uri)];
  // A first message may replace an earlier one, whose notes are then no longer in the chat.
  const afresh = past.length === 0;
  if (afresh) conversation.deliveredNotes.clear();
  const fresh = await host.request('recall/prompt', {
    target,
    conversation: { source: 'waymark', id: conversation.id },
    // A continued conversation starts a new context, so the notes that it was given before must be delivered again.
    event: record.continues && afresh ? 'compact' : 'prompt',
    afresh,
    prompt: turn.prompt,
    lastReply: past.at(-1)?.reply,
    openFiles: open.flatMap((uri) => (uri.scheme === 'file' ? uri.fsPath : [])).slice(0, MAX_OPEN_FILES),
    alsoProjects: record.alsoProjects,
    instructions: false,
  });
  if (fresh.outcome === 'off') return emptyRecall(fresh.shadow ? 'shadow' : 'off');
  for (const note of fresh.notes) conversation.deliveredNotes.set(note.id, toHandedNote(note));

  const placed = new Set([...past.flatMap(({ recalled }) => recalled), ...fresh.notes].map(({ version }) => version));
  const missed = [...conversation.deliveredNotes.values()].filter(
    ({ version, project }) => !placed.has(version) && (project === undefined || record.alsoProjects.includes(project)),
  );
  const lists = [missed, ...past.flatMap(({ recalled, lookedUp }) => [recalled, lookedUp])];
  const [redelivered, ...pairs] = (await host.request('chat/blocks', { target, blocks: lists })).blocks;
  const logged = await loggedBlocks(turn, target);
  const notes = [
    ...(redelivered?.notes ?? []),
    ...fresh.notes.map((note) => ({ ...toHandedNote(note), name: note.name })),
  ];
  return {
    outcome: 'on',
    block: [redelivered?.block, fresh.block].filter(Boolean).join('\n'),
    recall: redelivered?.block ? undefined : fresh.id,
    time: fresh.time,
    notes,
    links: await linksTo(notes, fresh.notes, turn, target),
    earlier: past.map(({ recall: id }, index) => {
      const [recalled, lookedUp] = pairs.slice(2 * index);
      const block = (recalled?.intact ? logged.get(id) : undefined) ?? recalled?.block ?? '';
      return { block, intact: recalled?.intact === true && lookedUp?.intact === true };
    }),
  };
}

/** The exact bytes of earlier blocks, by recall, for as long as the log keeps them. */
async function loggedBlocks(
  { host, conversation, past }: ParticipantTurn,
  target: Target,
): Promise<Map<string | undefined, string>> {
  if (past.every(({ turn, recalled }) => recalled.length === 0 || conversation.sentMessages.has(turn)))
    return new Map();
  const ref = { source: 'waymark' as const, id: conversation.id };
  const { recalls } = await host.request('recall/log', {
    target,
    conversation: ref,
    foundOnly: true,
    limit: 2 * past.length,
  });
  return new Map(recalls.map(({ id, block }) => [id, block]));
}

/** An episode's name says nothing, so it goes by its day. Its title would stay in the editor's record once forgotten. */
async function linksTo(
  notes: TurnRecall['notes'],
  hits: Hit[],
  { host }: ParticipantTurn,
  { cwd }: Target,
): Promise<string[]> {
  const { projects } = notes.some(({ project }) => project)
    ? await host.request('projects/list', {})
    : { projects: [] };
  return notes.map(({ name, scope, project }) => {
    const other = projects.find(({ id }) => id === project);
    const episode = hits.find((hit) => hit.name === name && hit.kind === 'episode');
    const label = episode && `the work of ${episode.date.slice(0, 10)}`;
    return (
      noteLink({ name, scope, cwd: other?.folders[0] ?? cwd }, label) + (other ? ` (${escapeText(other.name)})` : '')
    );
  });
}
