import type { Histories, Scan } from '../conversations/histories';
import type { Memories } from '../memory/memories';
import type { Memory } from '../memory/memory';
import type { Guards } from '../projects/guards';
import type { Settings } from '../projects/settings';
import { offError, type Switches } from '../projects/switches';
import { failureOf } from '../protocol/errors';
import type { Log } from '../system/log';
import { Queues } from '../system/queues';
import type { LiveWalker } from './live';

const POLL_MS = 1000;
const SLOWEST_POLL_MS = 10_000;
/** A large history is polled less often, so that tailing takes no more than this share of a core. */
const DUTY = 0.04;

export interface TailerParts {
  memories: Memories;
  histories: Histories;
  settings: Settings;
  switches: Switches;
  guards: Guards;
  live: LiveWalker;
  log: Log;
}

interface Tail {
  clients: number;
  /** How many of the clients want waiting turns walked, and not only new ones. */
  catchingUp: number;
  timer?: NodeJS.Timeout;
  /** Conversations that changed, and will be walked once a poll finds them still. */
  growing: Set<string>;
  catchUp: boolean;
}

/**
 * Copies a project's history, and follows it while a client is attached. It polls, since file events go missing on
 * network and container mounts and say nothing of a folder that does not exist yet.
 */
export class Tailer {
  private readonly tails = new Map<string, Tail>();
  private readonly scans = new Queues();
  private readonly closing = new AbortController();

  constructor(private readonly parts: TailerParts) {}

  /** Gives the way to detach. */
  attach(project: string, catchUp: boolean): () => void {
    const tail = this.tails.get(project) ?? { clients: 0, catchingUp: 0, growing: new Set<string>(), catchUp };
    tail.catchUp ||= catchUp;
    tail.catchingUp += Number(catchUp);
    this.tails.set(project, tail);
    if (tail.clients++ === 0) void this.poll(project, tail);
    return () => {
      tail.catchingUp -= Number(catchUp);
      if (--tail.clients > 0) return;
      clearTimeout(tail.timer);
      this.tails.delete(project);
    };
  }

  /** Has every attached project's waiting turns looked at again. */
  catchUp(): void {
    for (const tail of this.tails.values()) tail.catchUp = tail.catchingUp > 0;
  }

  /** Brings our copies level with the agents' files. No model is called for anything said before memory was on. */
  refresh(memory: Memory): Promise<Scan> {
    return this.scans.run(memory.id, () => this.scan(memory));
  }

  /** Nothing is read for a project that is off. */
  async refreshIfOn(memory: Memory): Promise<Scan | undefined> {
    return this.parts.switches.onSince(memory.id) ? this.refresh(memory) : undefined;
  }

  async finish(): Promise<void> {
    this.closing.abort();
    await this.scans.finish();
  }

  private async scan(memory: Memory): Promise<Scan> {
    const { histories, settings, switches, guards, live } = this.parts;
    const tools = settings.get('walk.tools', memory.id);
    const whileOn = () => {
      if (!switches.onSince(memory.id)) throw offError('turned-off');
    };
    const scan = await guards.during(whileOn, this.closing.signal, (signal) =>
      histories.scan(memory.id, memory.copies, { tools, live: true, signal }),
    );
    const tail = this.tails.get(memory.id);
    const since = switches.onSince(memory.id);
    for (const key of scan.changed) {
      if (!tail || !since || !memory.ledger.hasUnmarkedSince(key, since)) continue;
      tail.growing.add(key);
      live.heard(memory.id, key);
    }
    return scan;
  }

  private async poll(project: string, tail: Tail): Promise<void> {
    const { memories, switches, live, log } = this.parts;
    const began = performance.now();
    try {
      if (!switches.onSince(project)) return;
      await memories.use(memories.ofProject(project), async (memory) => {
        const { changed } = await this.refresh(memory);
        for (const key of tail.growing) if (!changed.includes(key) && tail.growing.delete(key)) live.wake(project, key);
        if (tail.catchUp) live.catchUp(memory);
        tail.catchUp = false;
      });
    } catch (error) {
      log('tailing failed', { project, code: failureOf(error).code });
    } finally {
      const waitMs = Math.min(SLOWEST_POLL_MS, Math.max(POLL_MS, (performance.now() - began) / DUTY));
      if (tail.clients > 0 && !this.closing.signal.aborted)
        tail.timer = setTimeout(() => void this.poll(project, tail), waitMs);
    }
  }
}
