import { setTimeout as sleep } from 'node:timers/promises';
import { noteById } from '../../notes/note-storage';
import type { Target } from '../../protocol/method-schema';
import type { ConversationRef, Hit, Recalled } from '../../protocol/recall';
import { compareText } from '../../text/compare';
import { withoutPrivate } from '../../text/private-text';
import { commandSteps } from '../../walker/episodes/shell-commands';
import type { RecallServices } from '..';
import { withinBytes } from '../block-builder';
import { ConversationRecall } from '../conversation-recall';
import { Deadline } from '../deadline';
import { withLaterNotes } from '../later-notes';
import { RecallLogger } from '../log/recall-logger';
import { withRecallContext, type RecallContext } from '../recall-context';
import type { RecallCandidate } from '../select-notes';
import type { Action } from './action';
import { commandsIn } from './command-match';
import { errorMatcher } from './error-match';
import { TriggerIndex } from './trigger-index';
import type { Trigger } from './triggers';

const BUDGET_BYTES = 1200;
const MAX_NOTES = 3;
const SHORT_BODY_CHARS = 240;
/** How many notes one action may bring over a conversation. The cap keeps a busy file from giving notes at every edit. */
const MAX_CONSIDERED = { stated: 6, mentioned: 2 };

export interface ActionRequest {
  /** A project where memory is on. */
  project: string;
  target: Target;
  conversation: ConversationRef;
  action: Action;
  deadlineMs: number;
}

/**
 * The notes, dead ends and cures that are tied to a tool call, and that the conversation lacks. Nearly always there are
 * none, and then nothing is written or logged.
 */
export async function recallForAction(
  core: RecallServices,
  { project, target, conversation, action, deadlineMs }: ActionRequest,
  signal: AbortSignal,
): Promise<Recalled | undefined> {
  const { settings, recallLogs } = core;
  if (!settings.get('recall.enabled', project) || !settings.get('recall.onAction', project)) return undefined;
  const startedAt = performance.now();
  const deadline = new Deadline(deadlineMs, signal, startedAt);

  const work = withRecallContext(core, { target }, async (context) => {
    const files = action.files.flatMap((file) => context.worktree?.pathOf(file) ?? []);
    // A large store takes a while to index. Until then a call gets what has been read so far.
    await Promise.all(context.stores.map(({ store }) => TriggerIndex.of(store).ready(deadline.leftMs() / 4)));
    const tied = findTiedNotes(context, { ...action, files });
    if (tied.length === 0) return undefined;
    const shadow = settings.get('recall.shadow', project);
    const conversationRecall = new ConversationRecall(recallLogs, context, conversation, { compacted: false, shadow });
    const lacking = conversationRecall.lacking(tied).slice(0, MAX_NOTES);
    if (lacking.length === 0) return undefined;

    const { worktree, stores, resolveHit } = context;
    if (worktree) worktree.gitDeadline = sleep(Math.max(0, deadline.leftMs() / 2), undefined, { ref: false });
    const here = await Promise.all(lacking.map(async (one) => ({ ...one, note: await resolveHit(one.note) })));
    const candidates = await withLaterNotes(stores, here, resolveHit);
    await deadline.check();
    const budgetBytes = Math.min(BUDGET_BYTES, settings.get('recall.budgetBytes', project));
    const selection = conversationRecall.deliverForAction(candidates, withinBytes(budgetBytes));
    if (selection.block === '') return undefined;
    const query = conversationRecall.stored?.private ? '' : withoutPrivate(files.join('\n') || (action.command ?? ''));
    const request = { project, conversation, event: 'action', query, shadow, budgetBytes } as const;
    return new RecallLogger(core, request, startedAt).succeeded(selection, { candidates });
  });
  return deadline.race(work);
}

/** Notes on the error come first, then those that were said to apply, then the latest. */
function findTiedNotes({ stores }: RecallContext, action: Action): RecallCandidate[] {
  const { command = '', files, errorOutput } = action;
  const terms = {
    commands: commandsIn(command),
    steps: commandSteps(command),
    files,
    printedError: errorOutput ? errorMatcher(errorOutput) : undefined,
  };
  const rankOf = ({ on, tie }: Trigger) => (on === 'error' ? 0 : 2) + (tie === 'stated' ? 0 : 1);
  const found = stores
    .flatMap((memory) =>
      TriggerIndex.of(memory.store)
        .find(terms)
        .map((one) => ({ ...one, memory })),
    )
    .sort((a, b) => rankOf(a.trigger) - rankOf(b.trigger) || compareText(b.date, a.date));

  const room = { ...MAX_CONSIDERED };
  const seen = new Set<string>();
  return found.flatMap(({ id, trigger, memory: { store, scope } }) => {
    if (seen.has(id) || room[trigger.tie]-- <= 0) return [];
    seen.add(id);
    const note = noteById(store, id);
    if (note?.state !== 'active') return [];
    // A distiller's one line is enough to show whether a note that only rests on the file matters to the edit.
    const isAside = trigger.on === 'file' && trigger.tie === 'mentioned' && note.kind !== 'episode';
    const brief = isAside && note.author === 'walker' && note.body.length > SHORT_BODY_CHARS;
    const hit: Hit = { ...note, scope, score: 0, ...(brief && { brief }) };
    return { note: hit, origin: 'relevant', because: `it is tied to this ${trigger.on}` };
  });
}
