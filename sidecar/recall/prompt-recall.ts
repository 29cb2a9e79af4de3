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

/** The share of the time left that the embedder may take before recall does without it. */
const WAIT_SHARE = 0.5;
const GIT_LATE = 'Git was slow to say which branches are merged, so its last answer was used.';

const OFF: PromptRecall = { outcome: 'off', block: '', notes: [] };

/** Automatic recall for a live conversation, with the standing instructions that it lacks. */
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
  // Telling which project this is asks git, when the repository is new to us or its settings have changed.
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

  // The query is logged only once the store has said that the conversation is not private.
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
    // Git is asked once ranking is done, so it has what the embedder leaves of half as much again.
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
