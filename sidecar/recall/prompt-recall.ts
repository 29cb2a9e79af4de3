import { setTimeout as sleep } from 'node:timers/promises';
import { InstructionFiles } from '../instructions/files';
import type { CheckedParams } from '../protocol/methods';
import type { PromptRecall } from '../protocol/recall';
import type { Accounts } from './delivered-notes';
import { isShortPrompt, replyAsQuery } from './prompts';
import { gather } from './recall';
import { describeTime } from './time';
import type { RecallServices } from '.';
import { Conversing } from './conversation-recall';
import { Deadline } from './deadline';
import { Recording } from './recall-logger';
import { inScene, whereabouts, type Scene } from './recall-context';

/** The share of the remaining deadline that the embedder may take before ranking falls back to BM25. */
const WAIT_SHARE = 0.5;
const GIT_LATE = 'Git was slow to say which branches are merged, so its last answer was used.';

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
  accounts?: Accounts,
): Promise<PromptRecall> {
  const startedAt = performance.now();
  const { targets, switches, settings, recallLogs, ranker } = core;
  const { target, conversation, event, prompt } = params;
  const deadlineIn = (id?: string) =>
    new Deadline(params.deadlineMs ?? settings.get('recall.deadlineMs', id), signal, startedAt);
  // Finding the project may run git, for a new or reconfigured repository, so it counts against the deadline.
  const place = await deadlineIn().race(targets.place(target));
  const { project } = place;
  if (switches.offReason(place)) return OFF;

  const placed = { ...params, target: targets.at(target, place) };
  const { roomBytes = Infinity } = params;
  const instruct = (conversing: Conversing) =>
    params.instructions === false
      ? undefined
      : conversing.instruct(new InstructionFiles(core.home, project).inForce(), roomBytes);
  const budgetBytes = Math.min(params.budgetBytes ?? settings.get('recall.budgetBytes', project), roomBytes);
  const shadow = settings.get('recall.shadow', project);
  const deadline = deadlineIn(project);
  const conversingIn = (scene: Scene) =>
    new Conversing(recallLogs, scene, conversation, { compacted: event === 'compact', shadow, accounts });
  if (!settings.get('recall.enabled', project)) {
    if (params.instructions === false) return OFF;
    return deadline.race(
      inScene(core, placed, async (scene) => {
        const conversing = conversingIn(scene);
        await deadline.check();
        return { ...OFF, instructions: instruct(conversing) };
      }),
    );
  }

  // The query is filled in below, once the conversation is known not to be private.
  const recording = new Recording(core, { project, conversation, event, query: '', shadow, budgetBytes }, startedAt);

  const work = inScene(core, placed, async (scene) => {
    const conversing = conversingIn(scene);
    const texts = prompt.trim() !== '' && settings.get('recall.onPrompt', project) ? [prompt] : [];
    if (isShortPrompt(prompt) && settings.get('recall.onReply', project)) {
      const reply = params.lastReply ?? (await conversing.stored?.lastReply());
      if (reply) texts.push(replyAsQuery(reply));
    }
    recording.asked.project = scene.id || project;
    recording.asked.query = conversing.stored?.private ? '' : texts.join('\n\n');

    const waitMs = Math.max(0, deadline.leftMs() * WAIT_SHARE);
    // Git runs after ranking, and may go on until 75% of the remaining deadline has passed.
    if (scene.worktree?.branches) scene.worktree.patience = sleep(waitMs * 1.5, undefined, { ref: false });
    const options = { ...whereabouts(scene, params.openFiles), embedderWaitMs: waitMs };
    const queries = texts.map((text) => ({ text, ...options }));
    const gathered = await gather(ranker, { ...scene, queries, ...conversing.standing() });
    if (scene.worktree?.guessed) gathered.fallback = [gathered.fallback, GIT_LATE].filter(Boolean).join(' ');
    await deadline.check();
    const time = settings.get('recall.time', project)
      ? describeTime(new Date(), conversing.lastMessageAt())
      : undefined;
    const instructions = instruct(conversing);
    const leftBytes = Math.max(0, Math.min(budgetBytes, roomBytes - Buffer.byteLength(instructions ?? '')));
    recording.asked.budgetBytes = leftBytes;
    const choice = conversing.give(gathered.candidates, leftBytes, event === 'prompt');
    return { ...recording.chose(choice, gathered), time, instructions };
  });
  try {
    return await deadline.race(work);
  } catch (error) {
    recording.failed(error);
    throw error;
  }
}
