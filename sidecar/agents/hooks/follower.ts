import { setTimeout as sleep } from 'node:timers/promises';
import { fileStamp } from '../../conversations/copies';
import type { Memories } from '../../memory/memories';
import type { Memory } from '../../memory/memory';
import type { Settings } from '../../projects/settings';
import type { Switches } from '../../projects/switches';
import type { LiveWalker } from '../../walker/live';
import type { Tailer } from '../../walker/tailer';
import { keyOfEvent, type HookEvent } from './event';

/** VS Code may not save a chat for a minute. */
const FOLLOW_MS = 90_000;
const FIRST_POLL_MS = 25;
const SLOWEST_POLL_MS = 1000;
/** How long the walk at a conversation's end waits for a reply that is still being written. */
const LAST_REPLY_MS = 3000;

export interface FollowerParts {
  memories: Memories;
  settings: Settings;
  switches: Switches;
  live: LiveWalker;
  tailer: Tailer;
}

/**
 * Walks a conversation when a hook says so. An agent may fire the hook before it has written the reply, so the
 * transcript is read again whenever it changes for a while. The ledger sees to it that no turn is filed twice.
 */
export class Follower {
  private readonly following = new Map<string, { stopped: boolean }>();

  constructor(private readonly parts: FollowerParts) {}

  /**
   * Settles when it has stopped following. A later event in the same conversation takes over. The first failure is
   * reported and following goes on, since a store may be unlocked and a half-written file finished.
   */
  async follow(project: string, event: HookEvent, report: (error: unknown) => void): Promise<void> {
    const { memories, switches, live } = this.parts;
    this.stop(event);
    const turn = { stopped: false };
    this.following.set(keyOfEvent(event), turn);
    const began = performance.now();
    let forcing = event.moment !== 'reply';
    let seen: string | undefined;
    let failures = 0;

    const look = async (memory: Memory, first: boolean) => {
      const copy = await this.read(memory, event, first);
      const conversation = copy && memory.catalogue.get(copy.key);
      if (!conversation) return;
      const changed = copy.stamp !== seen;
      seen = copy.stamp;
      const replyMayCome = event.moment === 'end' && conversation.replying && performance.now() - began < LAST_REPLY_MS;
      const forced = forcing && (!replyMayCome || turn.stopped);
      if (changed) live.heard(project, conversation.key);
      if (changed || forced) live.wake(project, conversation.key, forced || (event.moment === 'end' && !forcing));
      forcing &&= !forced;
    };

    try {
      for (let waitMs = FIRST_POLL_MS; switches.onSince(project); waitMs = Math.min(SLOWEST_POLL_MS, waitMs * 2)) {
        await memories
          .use(memories.ofProject(project), (memory) => look(memory, waitMs === FIRST_POLL_MS))
          .catch((error: unknown) => {
            if (failures++ === 0) report(error);
          });
        await sleep(waitMs, undefined, { ref: false });
        if ((turn.stopped && !(forcing && seen)) || performance.now() - began > FOLLOW_MS) return;
      }
    } finally {
      if (!turn.stopped) this.stop(event);
    }
  }

  /** A new turn has begun, and its own hook will report it. */
  stop(event: HookEvent): void {
    const turn = this.following.get(keyOfEvent(event));
    if (turn) turn.stopped = true;
    this.following.delete(keyOfEvent(event));
  }

  /** Brings our copy level with the transcript. A conversation whose file the hook did not name is looked for once. */
  private async read(memory: Memory, event: HookEvent, first: boolean) {
    const { settings, tailer } = this.parts;
    const known = () => memory.catalogue.get(keyOfEvent(event))?.path ?? undefined;
    if (first && !event.transcript && !known()) await tailer.refresh(memory);
    const path = event.transcript ?? known();
    const stamp = path && fileStamp(path);
    if (!path || !stamp) return undefined;

    const tools = settings.get('walk.tools', memory.id);
    const { conversation: key } =
      memory.copies.current(path, stamp, tools) ?? (await memory.copies.refresh(path, stamp, { tools, live: true }));
    if (key === undefined) return undefined;
    memory.catalogue.update(key, 'live', 1);
    return { key, stamp };
  }
}
