import { setTimeout as sleep } from 'node:timers/promises';
import { Follower } from '../agents/hooks/follower';
import { transcriptOf, type Exchange } from './turns/transcript';
import type { Sender } from './wire/sender';
import type { Memory } from '../memory/memory';
import { failureOf } from '../protocol/errors';
import type { Core } from '../core/core';

/** An agent may not have begun its transcript by the end of its first reply. */
const TRANSCRIPT_WAITS_MS = [0, 250, 1750];

export interface Captured extends Exchange {
  project: string;
  cwd: string;
  agent?: Sender['agent'];
}

/** Hands finished exchanges to the walker, in order within a conversation. */
export class Capture {
  private readonly follower: Follower;
  private readonly queues = new Map<string, Promise<void>>();

  constructor(
    private readonly core: Core,
    private readonly onFailure: (project: string, error: unknown) => void,
  ) {
    this.follower = new Follower(core);
  }

  get busy(): boolean {
    return this.queues.size > 0;
  }

  take(exchange: Captured): void {
    const { memories } = this.core;
    const { project, conversation } = exchange;
    const key = `${project} ${conversation}`;
    const queue: Promise<void> = (this.queues.get(key) ?? Promise.resolve())
      .then(() => memories.use(memories.ofProject(project), (memory) => this.keep(memory, exchange)))
      .catch((error: unknown) => this.onFailure(project, error))
      .then(() => {
        if (this.queues.get(key) === queue) this.queues.delete(key);
      });
    this.queues.set(key, queue);
  }

  async finish(): Promise<void> {
    await Promise.all(this.queues.values());
  }

  /** A conversation has one source of text, which is the agent's own transcript if there is one. */
  private async keep(memory: Memory, exchange: Captured): Promise<void> {
    const { settings, switches, live, log } = this.core;
    const { project, conversation, cwd, agent } = exchange;
    if (agent && (await this.hasTranscript(memory, agent, conversation))) {
      const report = (error: unknown) => log('transcript not followed', { code: failureOf(error).code });
      const event = { agent, name: 'gateway', moment: 'reply' as const, conversation, cwd, prompt: '' };
      if (exchange.reply.calls.length === 0) this.follower.follow(project, event, report).catch(report);
      return;
    }
    const transcript = transcriptOf(exchange, cwd, new Set(settings.get('walk.tools', project)));
    if (transcript && switches.onSince(project)) live.report(memory, transcript, { forced: false });
  }

  private async hasTranscript(memory: Memory, agent: string, conversation: string): Promise<boolean> {
    const known = (source: string) => memory.catalogue.get(`${source}:${conversation}`) !== undefined;
    for (const waitMs of TRANSCRIPT_WAITS_MS) {
      if (known('gateway') || known(agent)) break;
      await sleep(waitMs);
      // A history that cannot be read has no transcript to offer.
      await this.core.tailer.refreshIfOn(memory).catch(() => undefined);
    }
    return known(agent) && !known('gateway');
  }
}
