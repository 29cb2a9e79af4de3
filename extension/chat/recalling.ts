import * as vscode from 'vscode';
import type { EarlierBlock, HandedNote } from '../../sidecar/protocol/chat';
import { failureOf } from '../../sidecar/protocol/errors';
import type { Target } from '../../sidecar/protocol/table';
import { withLead } from '../../webview/shared/fixes';
import type { EditorProblem } from '../../webview/shared/messages';
import { attachedUris } from './attachments';
import { handed } from './record';
import { noteLink, plain, remark, showProblem } from './remarks';
import type { Turn } from './turn';
import { within } from './waiting';

const RECALL_DEADLINE_MS = 5000;
const MOST_OPEN_FILES = 50;

export interface Recollection {
  outcome: 'on' | 'off' | 'shadow' | 'failed';
  /** What goes before the person's message. */
  block: string;
  /** Its id in the recall log, if that holds the whole block. */
  recall?: string;
  time?: string;
  links: string[];
  notes: (HandedNote & { name: string })[];
  /** For each past turn, its block as it stands now. Absent unless the outcome is `on`. */
  earlier?: Omit<EarlierBlock, 'notes'>[];
}

const nothing = (outcome: Recollection['outcome']): Recollection => ({ outcome, block: '', links: [], notes: [] });

/** Recalls for a message and shows what was found. If that fails or is late, it says so and the answer goes on. */
export async function recallFor(turn: Turn): Promise<Recollection> {
  const { host, stream, target, signal } = turn;
  if (!target) return nothing('off');
  let problem: EditorProblem = { message: 'Recall took too long.' };
  try {
    const recollection = await within(RECALL_DEADLINE_MS, signal, recall(turn, target));
    if (recollection) {
      host.warn('recall');
      const { links } = recollection;
      if (links.length > 0) remark(stream, `$(bookmark) Recalled ${links.join(', ')}`);
      return recollection;
    }
  } catch (error) {
    problem = failureOf(error);
  }
  signal.throwIfAborted();
  host.warn('recall', withLead('The last answer went without memory.', problem));
  showProblem(stream, 'Answering without memory.', problem);
  return nothing('failed');
}

async function recall(turn: Turn, target: Target): Promise<Recollection> {
  const { host, request, conversation, past, record } = turn;
  const open = [...attachedUris(request), ...vscode.window.visibleTextEditors.map(({ document }) => document.uri)];
  const fresh = await host.request('recall/prompt', {
    target,
    conversation: { source: 'waymark', id: conversation.id },
    // A continued conversation is a new context, which holds none of the notes that it was once given.
    event: record.continues && past.length === 0 ? 'compact' : 'prompt',
    prompt: turn.prompt,
    lastReply: past.at(-1)?.reply,
    openFiles: open.flatMap((uri) => (uri.scheme === 'file' ? uri.fsPath : [])).slice(0, MOST_OPEN_FILES),
    alsoProjects: record.alsoProjects,
    instructions: false,
  });
  if (fresh.outcome === 'off') return nothing(fresh.shadow ? 'shadow' : 'off');
  for (const note of fresh.notes) conversation.given.set(note.id, handed(note));

  const placed = new Set([...past.flatMap(({ recalled }) => recalled), ...fresh.notes].map(({ version }) => version));
  const missed = [...conversation.given.values()].filter(
    ({ version, project }) => !placed.has(version) && (project === undefined || record.alsoProjects.includes(project)),
  );
  const lists = [missed, ...past.flatMap(({ recalled, lookedUp }) => [recalled, lookedUp])];
  const [again, ...pairs] = (await host.request('chat/blocks', { target, blocks: lists })).blocks;
  const logged = await loggedBlocks(turn, target);
  const notes = [...(again?.notes ?? []), ...fresh.notes.map((note) => ({ ...handed(note), name: note.name }))];
  return {
    outcome: 'on',
    block: [again?.block, fresh.block].filter(Boolean).join('\n'),
    recall: again?.block ? undefined : fresh.id,
    time: fresh.time,
    notes,
    links: await linksTo(notes, turn, target),
    earlier: past.map(({ recall: id }, index) => {
      const [recalled, lookedUp] = pairs.slice(2 * index);
      const block = (recalled?.intact ? logged.get(id) : undefined) ?? recalled?.block ?? '';
      return { block, intact: recalled?.intact === true && lookedUp?.intact === true };
    }),
  };
}

/** The exact bytes of earlier blocks, by recall, for as long as the log keeps them. */
async function loggedBlocks(
  { host, conversation, past }: Turn,
  target: Target,
): Promise<Map<string | undefined, string>> {
  if (past.every(({ turn, recalled }) => recalled.length === 0 || conversation.sent.has(turn))) return new Map();
  const ref = { source: 'waymark' as const, id: conversation.id };
  const { recalls } = await host.request('recall/log', {
    target,
    conversation: ref,
    foundOnly: true,
    limit: 2 * past.length,
  });
  return new Map(recalls.map(({ id, block }) => [id, block]));
}

async function linksTo(notes: Recollection['notes'], { host }: Turn, { cwd }: Target): Promise<string[]> {
  const { projects } = notes.some(({ project }) => project)
    ? await host.request('projects/list', {})
    : { projects: [] };
  return notes.map(({ name, scope, project }) => {
    const other = projects.find(({ id }) => id === project);
    return noteLink({ name, scope, cwd: other?.folders[0] ?? cwd }) + (other ? ` (${plain(other.name)})` : '');
  });
}
