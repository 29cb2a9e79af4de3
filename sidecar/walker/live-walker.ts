import type { Privacy } from '../conversations/privacy';
import type { Memories } from '../memory/memories';
import type { Memory } from '../memory/memory';
import type { Settings } from '../projects/settings';
import type { Switches } from '../projects/switches';
import { failureOf } from '../protocol/errors';
import type { Publish } from '../protocol/methods';
import { parseAgentSeat } from '../protocol/seat-agents';
import type { Log } from '../system/log';
import type { Transcript } from '../transcripts/transcript';
import { hasEffects, recentWalks } from './footprint';
import { clearNotices, raiseNotice } from './notices';
import { dueWalk } from './pacing';
import type { DistillerSeats } from './distiller-seats';
import { loadTurns, walk } from './walk';

export interface LiveWalkerDependencies {
  memories: Memories;
  settings: Settings;
  switches: Switches;
  seats: DistillerSeats;
  privacy: Privacy;
  publish: Publish;
  log: Log;
}

/** One conversation that has turns waiting or a walk under way. */
interface PendingWalk {
  project: string;
  conversation: string;
  quiet?: NodeJS.Timeout;
  /** Set by `wake`, and cleared when a walk takes up the request. */
  requested?: { forced: boolean };
  working?: Promise<void>;
  /** True while the distiller is working. */
  distilling: boolean;
  abort: AbortController;
}

/** Walks conversations in the background as they happen, one walk at a time for each. */
export class LiveWalker {
  private readonly pendingWalks = new Map<string, PendingWalk>();
  private closed = false;

  constructor(private readonly deps: LiveWalkerDependencies) {}

  /** True while a walk or its quiet timer is pending. */
  get busy(): boolean {
    return this.pendingWalks.size > 0;
  }

  isWalking(project: string): boolean {
    return [...this.pendingWalks.values()].some((pending) => pending.project === project && pending.distilling);
  }

  /**
   * Stores a transcript that arrived as data and not as a file to follow, and wakes its walk. A deleted conversation is
   * ignored.
   */
  storeAndWake(
    memory: Memory,
    transcript: Transcript,
    { path, model, forced }: { path?: string; model?: string; forced: boolean },
  ): void {
    const { catalogue } = memory;
    if (!catalogue.storablePart(transcript, path)) return;
    const key = memory.store.transact(() => {
      const kept = catalogue.save(transcript, path, this.deps.switches.onSince(memory.id));
      catalogue.update(kept.key, 'live', 1);
      if (model !== undefined) catalogue.update(kept.key, 'model', model);
      return kept.key;
    });
    this.restartQuietTimer(memory.id, key);
    this.wake(memory.id, key, forced);
  }

  /** Restarts the conversation's quiet timer, which forces a walk when it runs out. */
  restartQuietTimer(project: string, conversation: string, quietForMs = 0): void {
    if (this.closed) return;
    const pending = this.pendingWalkOf(project, conversation);
    clearTimeout(pending.quiet);
    pending.quiet = setTimeout(
      () => {
        pending.quiet = undefined;
        this.wake(project, conversation, true);
      },
      Math.max(0, this.deps.settings.get('walk.quietSeconds') * 1000 - quietForMs),
    );
  }

  /** Walks the conversation if a walk is due. A forced walk takes every owed turn, and the distiller may not wait. */
  wake(project: string, conversation: string, forced = false): void {
    if (this.closed) return;
    const pending = this.pendingWalkOf(project, conversation);
    pending.requested = { forced: forced || pending.requested?.forced === true };
    pending.working ??= this.walkWhileRequested(pending);
  }

  /** Retries every live conversation with owed turns, as when a window opens or a seat is filled. */
  catchUp(memory: Memory): void {
    const since = this.deps.switches.onSince(memory.id);
    for (const { key, live, lastAt } of since ? memory.catalogue.all() : []) {
      if (!live || lastAt < (since ?? '') || !memory.ledger.owed().has(key)) continue;
      const quietForMs = Math.max(0, Date.now() - Date.parse(lastAt));
      const overdue = quietForMs >= this.deps.settings.get('walk.quietSeconds') * 1000;
      if (!overdue) this.restartQuietTimer(memory.id, key, quietForMs);
      this.wake(memory.id, key, overdue);
    }
  }

  /** Aborts the walks of one conversation, of a project, or of all projects. Their turns stay owed. */
  cancel(project?: string, conversation?: string): void {
    for (const [id, pending] of this.pendingWalks) {
      if (
        pending.project !== (project ?? pending.project) ||
        pending.conversation !== (conversation ?? pending.conversation)
      )
        continue;
      clearTimeout(pending.quiet);
      pending.abort.abort();
      this.pendingWalks.delete(id);
    }
  }

  /** Starts no more walks, and settles when those under way have ended. */
  async finish(): Promise<void> {
    this.closed = true;
    for (const pending of this.pendingWalks.values()) clearTimeout(pending.quiet);
    await Promise.all([...this.pendingWalks.values()].flatMap((pending) => pending.working ?? []));
  }

  private pendingWalkOf(project: string, conversation: string): PendingWalk {
    const id = `${project} ${conversation}`;
    const pending = this.pendingWalks.get(id) ?? {
      project,
      conversation,
      distilling: false,
      abort: new AbortController(),
    };
    this.pendingWalks.set(id, pending);
    return pending;
  }

  private async walkWhileRequested(pending: PendingWalk): Promise<void> {
    const { memories, log } = this.deps;
    while (pending.requested && !pending.abort.signal.aborted) {
      const { forced } = pending.requested;
      pending.requested = undefined;
      await memories
        .use(memories.ofProject(pending.project), (memory) => this.tryWalk(memory, pending, forced))
        .catch((error: unknown) => log('walk failed', { project: pending.project, code: failureOf(error).code }));
    }
    pending.working = undefined;
    if (!pending.quiet && !pending.abort.signal.aborted)
      this.pendingWalks.delete(`${pending.project} ${pending.conversation}`);
  }

  private async tryWalk(memory: Memory, pending: PendingWalk, forced: boolean): Promise<void> {
    const { publish, switches, seats, log } = this.deps;
    let retryLater = true;
    try {
      await this.walkIfDue(memory, pending, forced);
    } catch (error) {
      if (pending.abort.signal.aborted) return;
      const failure = failureOf(error);
      log('walk refused', { project: pending.project, code: failure.code });
      const notice = raiseNotice(memory, seats, pending.conversation, failure);
      if (notice) publish('walk/notice', notice);
      retryLater = failure.code !== 'no-seat' && failure.code !== 'no-window';
    } finally {
      if (pending.distilling) publish('status/changed', {});
      pending.distilling = false;
    }
    const since = switches.onSince(pending.project);
    if (retryLater && since && memory.ledger.hasUnmarkedSince(pending.conversation, since)) return;
    clearTimeout(pending.quiet);
    pending.quiet = undefined;
  }

  private async walkIfDue(memory: Memory, pending: PendingWalk, forced: boolean): Promise<void> {
    const { settings, switches, seats, publish } = this.deps;
    const { project, conversation: key } = pending;
    const since = switches.onSince(project);
    const conversation = memory.catalogue.get(key);
    if (!since || !conversation) return;
    const selection = { memory, conversation: key, since, tools: settings.get('walk.tools', project) };
    const due = dueWalk(conversation, await loadTurns(selection), settings.get('walk.every', project), forced, {
      // Each call of an agent starts a program, and counts against its plan.
      trivialTurnsRide: parseAgentSeat(seats.seated() ?? '') !== undefined,
    });
    if (!due) return;

    this.deps.privacy.requireNotPrivate(key);
    const distiller = await seats.forConversation(conversation, project);
    pending.distilling = true;
    publish('status/changed', {});
    const outcome = await walk({
      ...selection,
      ...due,
      distiller,
      call: { purpose: 'live', project, signal: pending.abort.signal },
      onSaved(effects) {
        for (const chip of hasEffects(effects) ? recentWalks(memory, 1) : []) publish('walk/landed', chip);
      },
    });
    memory.store.transact(() => {
      memory.catalogue.update(key, 'waited', outcome === 'waiting' ? due.until : null);
      clearNotices(memory, key);
    });
  }
}
