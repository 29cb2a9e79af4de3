import { setTimeout as sleep } from 'node:timers/promises';
import { transcriptOf, type CompletedExchange } from './turns/exchange-transcript';
import type { Sender } from './wire/sender';
import type { Memory } from '../memory/memory';
import type { Core } from '../core/core';

/** Waits between looks for the agent's transcript, which may not exist yet when its first reply ends. */
const TRANSCRIPT_WAITS_MS = [0, 250, 1750];

export interface CapturedExchange extends CompletedExchange {
  project: string;
  cwd: string;
  agent?: Sender['agent'];
}

/** Passes completed gateway exchanges to the walker, in order within each conversation. */
export class Capture {
  private readonly queues = new Map<string, Promise<void>>();

  constructor(
    private readonly core: Core,
    private readonly onFailure: (project: string, error: unknown) => void,
  ) {}

  get busy(): boolean {
    return this.queues.size > 0;
  }

  enqueue(exchange: CapturedExchange): void {
    const { memories } = this.core;
    const { project, conversation } = exchange;
    const key = `${project} ${conversation}`;
    const queue: Promise<void> = (this.queues.get(key) ?? Promise.resolve())
      .then(() => memories.use(memories.ofProject(project), (memory) => this.store(memory, exchange)))
      .catch((error: unknown) => this.onFailure(project, error))
      .then(() => {
        if (this.queues.get(key) === queue) this.queues.delete(key);
      });
    this.queues.set(key, queue);
  }

  async finish(): Promise<void> {
    await Promise.all(this.queues.values());
  }

  /**
   * Uses the agent's own transcript if there is one, and otherwise stores the exchange. Using both would file turns
   * twice.
   */
  private async store(memory: Memory, exchange: CapturedExchange): Promise<void> {
    const { settings, switches, live, tailer } = this.core;
    const { project, conversation, cwd, agent } = exchange;
    if (agent && (await this.hasTranscript(memory, agent, conversation))) {
      // A reply that calls tools does not end the turn.
      if (exchange.reply.calls.length === 0)
        tailer.follow({ project, conversation: `${agent}:${conversation}`, reason: 'reply' });
      return;
    }
    const transcript = transcriptOf(exchange, cwd, new Set(settings.get('walk.tools', project)));
    if (transcript && switches.onSince(project)) live.storeAndWake(memory, transcript, { forced: false });
  }

  private async hasTranscript(memory: Memory, agent: string, conversation: string): Promise<boolean> {
    const known = (source: string) => memory.catalogue.get(`${source}:${conversation}`) !== undefined;
    for (const waitMs of TRANSCRIPT_WAITS_MS) {
      if (known('gateway') || known(agent)) break;
      await sleep(waitMs);
      // An unreadable history counts as having no transcript.
      await this.core.tailer.refreshIfOn(memory).catch(() => undefined);
    }
    return known(agent) && !known('gateway');
  }
}
