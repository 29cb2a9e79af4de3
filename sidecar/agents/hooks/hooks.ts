import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { Prompt } from '../../checkpoints/checkpoints';
import type { Projects } from '../../projects/projects';
import { failureOf, WaymarkError } from '../../protocol/errors';
import { recordFiring } from '../../connect/hook-files';
import type { Agent } from '../../protocol/kinds';
import type { CheckedParams } from '../../protocol/methods';
import type { PromptRecall } from '../../protocol/recall';
import type { Log } from '../../system/log';
import { Recent } from '../../system/recent';
import { peekTranscript } from '../../transcripts/peek';
import { DIALECTS } from '../dialects';
import { keyOfEvent, parseEvent, type HookEvent } from './event';
import { Follower, type FollowerParts } from './follower';
import { takeMissed } from './missed';
import { describeRecall, News } from './walk-notices';

/** Room beside the block for the date and time. */
const TIME_BYTES = 200;
/** An answer needs about this long to reach a hook and be printed. */
const DELIVERY_MS = 30;
const CONVERSATIONS_KEPT = 500;

export interface HookParts extends FollowerParts {
  home: string;
  log: Log;
  projects: Projects;
  checkpoints: { before: (prompt: Omit<Prompt, 'root'> & Site) => Promise<void> };
  recall: (params: CheckedParams<'recall/prompt'>, signal: AbortSignal) => Promise<PromptRecall>;
}

/** A project where memory is on, and the folder that led to it. */
interface Site {
  project: string;
  cwd: string;
}

/** What is kept between one conversation's hooks. */
interface Session {
  /** The folder that the transcript records. */
  origin?: string;
  /** Set from a compaction until recall has heard of it. */
  compacted?: boolean;
}

/** Answers agents' hooks: notes for the model, a line for the person, and a walk in the background. */
export class Hooks {
  private readonly follower: Follower;
  private readonly news: News;
  private readonly sessions = new Recent<Session>(CONVERSATIONS_KEPT);

  constructor(private readonly parts: HookParts) {
    this.follower = new Follower(parts);
    this.news = new News(parts.home);
  }

  /** Gives what the hook should print. A failure is thrown, and the hook records it. */
  async answer({ agent, input, expiresAt }: CheckedParams<'agents/hook'>, signal: AbortSignal): Promise<string> {
    const event = parseEvent(agent, input);
    const site = event && (await this.siteOf(event));
    if (site) this.heed(event, site);
    const leftMs = expiresAt - DELIVERY_MS - Date.now();
    if (leftMs <= 0) throw new WaymarkError('cancelled', 'The sidecar took up the hook too late to answer it.');

    const [output = ''] = site
      ? await Promise.all([this.outputFor(event, site, leftMs, signal), this.checkpoint(event, site, leftMs)])
      : [];
    const outcome = site ? 'done' : event ? 'off' : 'ignored';
    // After the answer has gone, so that the prompt does not wait for the disk.
    setTimeout(() => recordFiring(this.parts.home, event?.agent ?? agent, { outcome }), 1);
    return output;
  }

  /** Does the walks of hooks that no sidecar answered. */
  async catchUp(): Promise<void> {
    for (const { agent, input } of takeMissed(this.parts.home)) {
      await this.replay(agent, input).catch((error: unknown) => this.logFailure(error));
    }
  }

  private async replay(agent: Agent, input: string): Promise<void> {
    const event = parseEvent(agent, input);
    const site = event && event.moment !== 'prompt' && (await this.siteOf(event));
    if (site) this.heed(event, site);
  }

  /** Undefined where memory is off. A conversation stays with the project that it began in, wherever the agent goes. */
  private async siteOf(event: HookEvent): Promise<Site | undefined> {
    const { projects, switches } = this.parts;
    if (!switches.consent()) return undefined;
    const session = this.sessionOf(event);
    if (event.transcript && session.origin === undefined && existsSync(event.transcript)) {
      session.origin = (await peekTranscript(event.transcript).catch(() => undefined))?.cwd;
    }
    const { origin } = session;
    const cwd = origin && isAbsolute(origin) && existsSync(origin) ? origin : event.cwd;
    const place = await projects.find({ cwd });
    return switches.offReason(place) ? undefined : { project: place.project, cwd };
  }

  private heed(event: HookEvent, { project }: Site): void {
    const { agent, moment } = event;
    if (moment === 'prompt') this.follower.stop(event);
    // Copilot has no event after a compaction.
    if (moment === (agent === 'copilot' ? 'compacting' : 'compacted')) this.sessionOf(event).compacted = true;
    if (moment !== 'reply' && moment !== 'compacting' && moment !== 'end') return;
    const report = (error: unknown) => {
      this.logFailure(error);
      recordFiring(this.parts.home, agent, { outcome: 'failed', message: failureOf(error).message });
    };
    this.follower.follow(project, event, report).catch(report);
  }

  private async checkpoint(event: HookEvent, site: Site, leftMs: number): Promise<void> {
    if (event.moment !== 'prompt' || event.prompt === '') return;
    const prompt = { conversation: keyOfEvent(event), message: { text: event.prompt }, expiresAt: Date.now() + leftMs };
    await this.parts.checkpoints.before({ ...site, ...prompt });
  }

  private async outputFor(event: HookEvent, site: Site, leftMs: number, signal: AbortSignal): Promise<string> {
    const { memories } = this.parts;
    const { moment } = event;
    const recalls = moment === 'start' || moment === 'compacted' || (moment === 'prompt' && event.prompt !== '');
    if (!recalls && moment !== 'reply') return '';

    const recalled = recalls ? await this.recall(event, site, leftMs, signal) : undefined;
    const { instructions, block = '', notes = [], time } = recalled ?? {};
    // The readers shed this element as they do the block, so neither comes back as something that was said.
    const clock = time && moment === 'prompt' ? [`<session_context>${time}</session_context>`] : [];
    const context = [instructions, block, ...clock].filter(Boolean).join('\n');
    const news = await memories.useExisting([memories.ofProject(site.project)], ([memory]) =>
      memory ? this.news.take(memory, keyOfEvent(event), moment === 'start') : [],
    );
    const message = [...news, ...(block ? [describeRecall(notes.map(({ name }) => name))] : [])].join('\n');
    if (context === '' && message === '') return '';
    return JSON.stringify({
      ...(message && { systemMessage: message }),
      ...(context && { hookSpecificOutput: { hookEventName: event.name, additionalContext: context } }),
    });
  }

  private async recall(event: HookEvent, { project, cwd }: Site, leftMs: number, signal: AbortSignal) {
    const { settings, recall } = this.parts;
    const { agent, moment, prompt } = event;
    const session = this.sessionOf(event);
    const recalled = await recall(
      {
        target: { cwd },
        conversation: { source: agent, id: event.conversation },
        event: session.compacted ? 'compact' : moment === 'prompt' ? 'prompt' : 'start',
        prompt,
        roomBytes: DIALECTS[agent].limitBytes - TIME_BYTES,
        deadlineMs: Math.min(settings.get('recall.deadlineMs', project), Math.floor(leftMs)),
      },
      signal,
    );
    session.compacted = false;
    return recalled;
  }

  private sessionOf(event: HookEvent): Session {
    const key = keyOfEvent(event);
    const session = this.sessions.get(key) ?? {};
    this.sessions.set(key, session);
    return session;
  }

  private logFailure(error: unknown): void {
    this.parts.log('hook failed', { code: failureOf(error).code });
  }
}
