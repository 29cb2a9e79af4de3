import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { ADAPTERS } from '../../adapters';
import { roomBytesIn, usualOutput } from '../../adapters/hook-dialect';
import type { createCheckpoints } from '../../checkpoints';
import { recordHookOutcome } from '../../connect/hook-files';
import { isMarkedOff } from '../../connect/off-switch';
import type { Place } from '../../projects/places';
import { predates } from '../../projects/match-transcript';
import { failureOf, WaymarkError } from '../../protocol/errors';
import type { Agent } from '../../protocol/kinds';
import type { CheckedParams } from '../../protocol/methods';
import type { RecallServices } from '../../recall';
import type { Action } from '../../recall/actions/action';
import { recallForAction } from '../../recall/actions/action-recall';
import { recallForPrompt } from '../../recall/prompt-recall';
import { BoundedMap } from '../../system/bounded-map';
import { peekTranscript } from '../../transcripts/peek';
import { recordHandover } from './handovers';
import { conversationKeyOf, conversationRefOf, parseHookEvent, type HookEvent } from './hook-event';
import { HookEnvironment } from './hook-environment';
import { takeMissedHooks } from './hook-records';
import { describeRecall, WalkNotices } from './walk-notices';

/** An answer needs about this long to reach the hook and be printed. */
const DELIVERY_MS = 30;
const MAX_SESSIONS = 500;

type HookParams = CheckedParams<'agents/hook'>;

export type HookServices = RecallServices & { checkpoints: ReturnType<typeof createCheckpoints> };

/** A project where memory is on, and the folder by which it was found. */
interface ActiveProject {
  project: string;
  cwd: string;
  place: Place;
}

/** What is remembered between one conversation's hooks. */
interface HookSession {
  /** The folder that the conversation began in, as its transcript records it. */
  startFolder?: string;
  /** True from a compaction until the next recall. */
  compacted?: boolean;
  /** The answer to the latest prompt, until that prompt is sent. */
  unsent?: { context: string; message: string };
}

/** Answers agents' hooks with notes for the model and a message for the user, and starts walks in the background. */
export class Hooks {
  readonly environment: HookEnvironment;
  private readonly notices: WalkNotices;
  private readonly sessions = new BoundedMap<HookSession>(MAX_SESSIONS);
  /** Recent events that have an id. Those of one conversation can overlap, as its start and its first prompt do. */
  private readonly answered = new BoundedMap<true>(MAX_SESSIONS);

  constructor(private readonly services: HookServices) {
    this.environment = new HookEnvironment(services);
    this.notices = new WalkNotices(services.home, services.seats);
  }

  /** Returns what the hook should print. A failure is thrown, and the hook records it. */
  async answer(params: HookParams, signal: AbortSignal): Promise<string> {
    const { agent, input, variables, expiresAt } = params;
    const event = parseHookEvent(agent, input);
    if (event?.moment === 'action') return event.action ? this.answerAction(event, event.action, params, signal) : '';
    // The MCP server relays only tool calls, so that it cannot be made to act on a conversation.
    if (params.servedFolder !== undefined) return '';
    if (event?.moment === 'sending') return this.addToPrompt(event);
    if (event && this.isRepeat(event)) return '';
    this.environment.record(agent, variables);
    const active = event && (await this.findProject(event));
    if (active) this.trackConversation(event, active);
    const leftMs = expiresAt - DELIVERY_MS - Date.now();
    if (leftMs <= 0) throw new WaymarkError('cancelled', 'The sidecar took up the hook too late to answer it.');

    const [output = ''] = active
      ? await Promise.all([this.buildOutput(event, active, leftMs, signal), this.checkpoint(event, active, leftMs)])
      : [];
    const outcome = active ? 'done' : event ? 'off' : 'ignored';
    // Written after the answer is sent, so that the prompt does not wait for the disk.
    setTimeout(() => recordHookOutcome(this.services.home, event?.agent ?? agent, { outcome }), 1);
    return output;
  }

  /** Starts the walks for hooks that no sidecar answered. */
  async replayMissed(): Promise<void> {
    const { home, log } = this.services;
    for (const { agent, input } of takeMissedHooks(home)) {
      await this.replay(agent, input).catch((error: unknown) => log('hook failed', { code: failureOf(error).code }));
    }
  }

  /** These hooks fire constantly, so one that has nothing to give leaves no record. */
  private async answerAction(event: HookEvent, action: Action, params: HookParams, signal: AbortSignal) {
    const { projects, settings, targets } = this.services;
    const active = await this.findProject(event);
    if (!active) return '';
    const { project } = active;
    const placeOf = async (cwd: string) =>
      cwd === active.cwd ? active.place : projects.find({ cwd }).catch(() => undefined);
    if ((await placeOf(params.servedFolder ?? active.cwd))?.project !== project) return '';
    // The agent may have moved to another worktree of the project, where its files now are.
    const here = await placeOf(event.cwd);
    const [cwd, place] = here?.project === project ? [event.cwd, here] : [active.cwd, active.place];
    const deadlineMs = Math.min(
      settings.get('recall.deadlineMs', project),
      params.expiresAt - DELIVERY_MS - Date.now(),
    );
    const target = targets.withPlace({ cwd }, place);
    const request = { project, target, conversation: conversationRefOf(event), action, deadlineMs };
    const { block = '', notes = [] } = (await recallForAction(this.services, request, signal)) ?? {};
    return formatOutput(event, block, block && describeRecall(notes));
  }

  /** A second answer to one event would repeat the first, or take its place. */
  private isRepeat(event: HookEvent): boolean {
    if (event.id === undefined) return false;
    const key = `${conversationKeyOf(event)} ${event.id}`;
    if (this.answered.get(key)) return true;
    this.answered.set(key, true);
    return false;
  }

  /** Delivers what the prompt's own hook found. */
  private addToPrompt(event: HookEvent): string {
    const session = this.sessionOf(event);
    const { context = '', message = '' } = session.unsent ?? {};
    session.unsent = undefined;
    return formatOutput(event, context && event.sentPrompt ? `${event.sentPrompt}\n\n${context}` : '', message);
  }

  private async replay(agent: Agent, input: string): Promise<void> {
    const event = parseHookEvent(agent, input);
    const active = event && event.moment !== 'prompt' && (await this.findProject(event));
    if (active) this.trackConversation(event, active);
  }

  /** Undefined where memory is off. A conversation stays with the project that it began in, wherever the agent goes. */
  private async findProject(event: HookEvent): Promise<ActiveProject | undefined> {
    const { home, projects, switches } = this.services;
    if (!switches.consent() || isMarkedOff(home, event.conversation)) return undefined;
    const session = this.sessionOf(event);
    if (event.transcript && session.startFolder === undefined && existsSync(event.transcript)) {
      session.startFolder = (await peekTranscript(event.transcript).catch(() => undefined))?.cwd;
    }
    const { startFolder } = session;
    let cwd = startFolder && isAbsolute(startFolder) && existsSync(startFolder) ? startFolder : event.cwd;
    let place = await projects.find({ cwd });
    // The folder that it began in has moved away, and another has its path.
    if (cwd !== event.cwd && event.transcript && predates(event.transcript, place)) {
      cwd = event.cwd;
      place = await projects.find({ cwd });
    }
    return switches.offReason(place) ? undefined : { project: place.project, cwd, place };
  }

  /** Records a compaction, and has the tailer follow the transcript after an event that calls for a walk. */
  private trackConversation(event: HookEvent, { project }: ActiveProject): void {
    const { home, tailer } = this.services;
    const { agent, moment, subagent } = event;
    if (subagent) return;
    const conversation = conversationKeyOf(event);
    // A new turn has begun, and its own hook will report its end.
    if (moment === 'prompt') tailer.unfollow(project, conversation);
    if (moment === 'compacted' || (moment === 'compacting' && ADAPTERS[agent].hooks.silentAfterCompaction))
      this.sessionOf(event).compacted = true;
    if (moment !== 'reply' && moment !== 'compacting' && moment !== 'end') return;
    const onFailure = (error: unknown) => {
      const { message, fix } = failureOf(error);
      recordHookOutcome(home, agent, { outcome: 'failed', message, fix });
    };
    tailer.follow({ project, conversation, reason: moment, path: event.transcript, onFailure });
  }

  private async checkpoint(event: HookEvent, active: ActiveProject, leftMs: number): Promise<void> {
    if (event.moment !== 'prompt' || event.prompt === '') return;
    const prompt = {
      conversation: conversationKeyOf(event),
      message: { text: event.prompt },
      expiresAt: Date.now() + leftMs,
    };
    await this.services.checkpoints.before({ project: active.project, cwd: active.cwd, ...prompt });
  }

  private async buildOutput(event: HookEvent, active: ActiveProject, leftMs: number, signal: AbortSignal) {
    const { memories } = this.services;
    const { moment, subagent } = event;
    const needsRecall =
      ['start', 'subagent', 'compacted'].includes(moment) || (moment === 'prompt' && event.prompt !== '');
    if (!needsRecall && moment !== 'reply') return '';

    const recalled = needsRecall ? await this.recall(event, active, leftMs, signal) : undefined;
    const { instructions, block = '', notes = [], time } = recalled ?? {};
    // Transcript readers strip this element as they do the block, so neither is mistaken for the user's words.
    const clock = time && moment === 'prompt' ? [`<session_context>${time}</session_context>`] : [];
    const context = [instructions, block, ...clock].filter(Boolean).join('\n');
    if (block && !subagent)
      setTimeout(() => recordHandover(this.services.home, event.agent, conversationKeyOf(event), block), 1);
    if (subagent || ADAPTERS[event.agent].hooks.showsNoMessage) return formatOutput(event, context, '');
    const notices = await memories.useExisting(
      [memories.ofProject(active.project)],
      ([memory]) => (memory ? this.notices.take(memory, conversationKeyOf(event), moment === 'start') : []),
      0,
    );
    const message = [...notices, ...(block ? [describeRecall(notes)] : [])].join('\n');
    if (moment === 'prompt') this.sessionOf(event).unsent = { context, message };
    return formatOutput(event, context, message);
  }

  private async recall(event: HookEvent, { project, cwd }: ActiveProject, leftMs: number, signal: AbortSignal) {
    const { agent, moment, prompt } = event;
    const session = event.subagent ? { compacted: moment === 'compacted' } : this.sessionOf(event);
    const { compacted } = session;
    // Cleared at once, since a conversation's start and its first prompt can overlap.
    session.compacted = false;
    return recallForPrompt(
      this.services,
      {
        target: { cwd },
        conversation: conversationRefOf(event),
        event: compacted ? 'compact' : moment === 'prompt' ? 'prompt' : 'start',
        prompt,
        roomBytes: roomBytesIn(ADAPTERS[agent].hooks),
        deadlineMs: Math.min(this.services.settings.get('recall.deadlineMs', project), Math.floor(leftMs)),
      },
      signal,
    ).catch((error: unknown) => {
      // The recall may have failed before it recorded the compaction.
      session.compacted ||= compacted;
      throw error;
    });
  }

  private sessionOf(event: HookEvent): HookSession {
    const key = conversationKeyOf(event);
    const session = this.sessions.get(key) ?? {};
    this.sessions.set(key, session);
    return session;
  }
}

/** `context` is for the model, and `message` for the user. */
function formatOutput({ agent, name, input }: HookEvent, context: string, message: string): string {
  if (context === '' && message === '') return '';
  const answer = { event: name, context, message, input };
  const lines = [ADAPTERS[agent].hooks.output?.(answer) ?? usualOutput(answer)].flat();
  return lines.map((line) => JSON.stringify(line)).join('\n');
}
