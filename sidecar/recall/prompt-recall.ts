import { setTimeout as sleep } from 'node:timers/promises';
import { InstructionFiles } from '../instructions/instruction-files';
import type { CheckedParams } from '../protocol/methods';
import type { PromptRecall } from '../protocol/recall';
import { withoutPrivate } from '../text/private-text';
import { withoutWrappers } from '../transcripts/voice';
import { budgetFor } from './block-builder';
import type { DeliveryRecords } from './delivered-notes';
import { isShortPrompt, replyAsQuery } from './short-prompts';
import { findCandidates } from './find-candidates';
import { describeTime } from './current-time';
import type { RecallServices } from '.';
import { ConversationRecall } from './conversation-recall';
import { Deadline } from './deadline';
import { RecallLogger } from './log/recall-logger';
import { withRecallContext, locationHints, type RecallContext } from './recall-context';

/** The share of the remaining deadline that an upgrade, an index build or the embedder may take before recall does without. */
const WAIT_SHARE = 0.5;
const GIT_LATE = 'Git was slow to say which branches are merged, so its last answer was used.';
const INDEX_LATE = 'The index was still being built, so only the latest notes were searched.';

const OFF: PromptRecall = { outcome: 'off', block: '', notes: [] };

/**
 * Automatic recall for one prompt of a live conversation. It checks that memory and recall are on, finds candidates
 * through the ranker and its relevance gate, selects those that fit in the block, and logs the result. It also returns
 * any instructions that the conversation lacks.
 */
export async function recallForPrompt(
  core: RecallServices,
  params: CheckedParams<'recall/prompt'>,
  signal: AbortSignal,
  callerRecords?: DeliveryRecords,
): Promise<PromptRecall> {
  const startedAt = performance.now();
  const { targets, switches, settings, recallLogs, ranker } = core;
  const { target, conversation, event } = params;
  const prompt = withoutWrappers(withoutPrivate(params.prompt));
  const deadlineIn = (id?: string) =>
    new Deadline(params.deadlineMs ?? settings.get('recall.deadlineMs', id), signal, startedAt);
  // Finding the project may run git, for a new or reconfigured repository, so it counts against the deadline.
  const place = await deadlineIn().race(targets.place(target));
  const { project } = place;
  if (switches.offReason(place)) return OFF;

  const deadline = deadlineIn(project);
  const patienceMs = Math.max(0, deadline.leftMs() * WAIT_SHARE);
  const placed = { ...params, target: targets.withPlace(target, place), patienceMs };
  const { roomBytes = Infinity } = params;
  const instruct = (conversationRecall: ConversationRecall) =>
    params.instructions === false
      ? undefined
      : conversationRecall.deliverInstructions(new InstructionFiles(core.home, project).active(), roomBytes);
  const budgetBytes = budgetFor(settings, project, params).totalBytes;
  const shadow = settings.get('recall.shadow', project);
  const conversationRecallIn = (context: RecallContext) =>
    new ConversationRecall(recallLogs, context, conversation, {
      compacted: event === 'compact' || params.afresh === true,
      shadow,
      callerRecords,
    });
  if (!settings.get('recall.enabled', project)) {
    if (params.instructions === false) return OFF;
    return deadline.race(
      withRecallContext(core, placed, async (context) => {
        const conversationRecall = conversationRecallIn(context);
        await deadline.check();
        return { ...OFF, instructions: instruct(conversationRecall) };
      }),
    );
  }

  // The query is filled in below, once the conversation is known not to be private.
  const logger = new RecallLogger(core, { project, conversation, event, query: '', shadow, budgetBytes }, startedAt);

  const work = withRecallContext(core, placed, async (context) => {
    const conversationRecall = conversationRecallIn(context);
    const texts = prompt.trim() !== '' && settings.get('recall.onPrompt', project) ? [prompt] : [];
    if (isShortPrompt(prompt) && settings.get('recall.onReply', project)) {
      const reply = params.lastReply ?? (await conversationRecall.stored?.lastReply());
      if (reply) texts.push(replyAsQuery(withoutPrivate(reply)));
    }
    logger.request.project = context.id || project;
    logger.request.query = conversationRecall.stored?.private ? '' : texts.join('\n\n');

    const waitMs = Math.max(0, deadline.leftMs() * WAIT_SHARE);
    // Git runs after ranking, and may go on until 75% of the remaining deadline has passed.
    if (context.worktree?.branches) context.worktree.gitDeadline = sleep(waitMs * 1.5, undefined, { ref: false });
    const options = { ...locationHints(context, params.openFiles), embedderWaitMs: waitMs };
    const queries = texts.map((text) => ({ text, ...options }));
    const standing = conversationRecall.standingSearch();
    const { totalBytes } = budgetFor(settings, project, { ...params, starting: standing.starting });
    const stores = context.stores.map((memory) => ({
      ...memory,
      index: memory.index.within(waitMs),
      episodeIndex: memory.episodeIndex.within(waitMs),
    }));
    const found = await findCandidates(ranker, { ...context, stores, queries, budgetBytes: totalBytes, ...standing });
    if (queries.length > 0 && context.stores.some(({ index }) => index.isPartial()))
      found.fallback = [found.fallback, INDEX_LATE].filter(Boolean).join(' ');
    if (context.worktree?.usedLastKnown) found.fallback = [found.fallback, GIT_LATE].filter(Boolean).join(' ');
    await deadline.check();
    const time = settings.get('recall.time', project)
      ? describeTime(new Date(), conversationRecall.lastMessageAt())
      : undefined;
    const instructions = instruct(conversationRecall);
    const leftBytes = Math.max(0, roomBytes - Buffer.byteLength(instructions ?? ''));
    const budget = budgetFor(settings, project, { ...params, roomBytes: leftBytes, starting: standing.starting });
    logger.request.budgetBytes = budget.totalBytes;
    const selection = conversationRecall.deliverNotes(found.candidates, budget, event === 'prompt');
    return { ...logger.succeeded(selection, found), time, instructions };
  });
  try {
    return await deadline.race(work);
  } catch (error) {
    logger.failed(error);
    throw error;
  }
}
