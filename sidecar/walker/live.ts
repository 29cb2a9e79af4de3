import type { Privacy } from '../conversations/privacy';
import type { Memories } from '../memory/memories';
import type { Memory } from '../memory/memory';
import type { Settings } from '../projects/settings';
import type { Switches } from '../projects/switches';
import { failureOf } from '../protocol/errors';
import type { Publish } from '../protocol/methods';
import type { Log } from '../system/log';
import type { Transcript } from '../transcripts/transcript';
import { hasEffects, trailOf } from './footprint';
import { clearNotices, raiseNotice } from './notices';
import { dueWalk } from './pacing';
import type { Seats } from './seats';
import { turnsOf, walk } from './walk';

export interface LiveParts {
  memories: Memories;
  settings: Settings;
  switches: Switches;
  seats: Seats;
  privacy: Privacy;
  publish: Publish;
  log: Log;
}

/** One conversation that has turns waiting or a walk under way. */
interface Watch {
  project: string;
  conversation: string;
  quiet?: NodeJS.Timeout;
  /** Set by a wake that no walk has answered yet. */
  wanted?: { forced: boolean };
  working?: Promise<void>;
  calling: boolean;
  abort: AbortController;
}

/** Walks conversations in the background as they happen, one walk at a time for each. */
export class LiveWalker {
  private readonly watches = new Map<string, Watch>();
  private closed = false;

  constructor(private readonly parts: LiveParts) {}

  /** True while a walk or its quiet timer is pending. */
  get busy(): boolean {
    return this.watches.size > 0;
  }

  isWalking(project: string): boolean {
    return [...this.watches.values()].some((watch) => watch.project === project && watch.calling);
  }

  /** Stores a conversation that a harness has handed over, and wakes its walk. A deleted one is passed over. */
  report(
    memory: Memory,
    transcript: Transcript,
    { path, model, forced }: { path?: string; model?: string; forced: boolean },
  ): void {
    const { catalogue } = memory;
    if (!catalogue.admitted(transcript, path)) return;
    const key = memory.store.transact(() => {
      const kept = catalogue.keep(transcript, path, this.parts.switches.onSince(memory.id));
      catalogue.update(kept.key, 'live', 1);
      if (model !== undefined) catalogue.update(kept.key, 'model', model);
      return kept.key;
    });
    this.heard(memory.id, key);
    this.wake(memory.id, key, forced);
  }

  /** Something was said, so the quiet time starts again. */
  heard(project: string, conversation: string, quietForMs = 0): void {
    if (this.closed) return;
    const watch = this.watchOf(project, conversation);
    clearTimeout(watch.quiet);
    watch.quiet = setTimeout(
      () => {
        watch.quiet = undefined;
        this.wake(project, conversation, true);
      },
      Math.max(0, this.parts.settings.get('walk.quietSeconds') * 1000 - quietForMs),
    );
  }

  /** Walks the conversation if it is due. A forced walk takes all that is waiting, and the distiller must answer. */
  wake(project: string, conversation: string, forced = false): void {
    if (this.closed) return;
    const watch = this.watchOf(project, conversation);
    watch.wanted = { forced: forced || watch.wanted?.forced === true };
    watch.working ??= this.work(watch);
  }

  /** Looks again at every turn that is waiting, as when a window opens or a seat is filled. */
  catchUp(memory: Memory): void {
    const since = this.parts.switches.onSince(memory.id);
    for (const { key, live, lastAt } of since ? memory.catalogue.all() : []) {
      if (!live || lastAt < (since ?? '') || !memory.ledger.owed().has(key)) continue;
      const quietForMs = Math.max(0, Date.now() - Date.parse(lastAt));
      const overdue = quietForMs >= this.parts.settings.get('walk.quietSeconds') * 1000;
      if (!overdue) this.heard(memory.id, key, quietForMs);
      this.wake(memory.id, key, overdue);
    }
  }

  /** Drops the walks of one conversation, of a project, or of all projects. Their turns stay owed. */
  cancel(project?: string, conversation?: string): void {
    for (const [id, watch] of this.watches) {
      if (watch.project !== (project ?? watch.project) || watch.conversation !== (conversation ?? watch.conversation))
        continue;
      clearTimeout(watch.quiet);
      watch.abort.abort();
      this.watches.delete(id);
    }
  }

  /** Starts no more walks, and settles when those under way have ended. */
  async finish(): Promise<void> {
    this.closed = true;
    for (const watch of this.watches.values()) clearTimeout(watch.quiet);
    await Promise.all([...this.watches.values()].flatMap((watch) => watch.working ?? []));
  }

  private watchOf(project: string, conversation: string): Watch {
    const id = `${project} ${conversation}`;
    const watch = this.watches.get(id) ?? { project, conversation, calling: false, abort: new AbortController() };
    this.watches.set(id, watch);
    return watch;
  }

  private async work(watch: Watch): Promise<void> {
    const { memories, log } = this.parts;
    while (watch.wanted && !watch.abort.signal.aborted) {
      const { forced } = watch.wanted;
      watch.wanted = undefined;
      await memories
        .use(memories.ofProject(watch.project), (memory) => this.attempt(memory, watch, forced))
        .catch((error: unknown) => log('walk failed', { project: watch.project, code: failureOf(error).code }));
    }
    watch.working = undefined;
    if (!watch.quiet && !watch.abort.signal.aborted) this.watches.delete(`${watch.project} ${watch.conversation}`);
  }

  private async attempt(memory: Memory, watch: Watch, forced: boolean): Promise<void> {
    const { publish, switches, log } = this.parts;
    let retryLater = true;
    try {
      await this.walkIfDue(memory, watch, forced);
    } catch (error) {
      if (watch.abort.signal.aborted) return;
      const failure = failureOf(error);
      log('walk refused', { project: watch.project, code: failure.code });
      const notice = raiseNotice(memory, watch.conversation, failure);
      if (notice) publish('walk/notice', notice);
      retryLater = failure.code !== 'no-seat' && failure.code !== 'no-window';
    } finally {
      if (watch.calling) publish('status/changed', {});
      watch.calling = false;
    }
    const since = switches.onSince(watch.project);
    if (retryLater && since && memory.ledger.hasUnmarkedSince(watch.conversation, since)) return;
    clearTimeout(watch.quiet);
    watch.quiet = undefined;
  }

  private async walkIfDue(memory: Memory, watch: Watch, forced: boolean): Promise<void> {
    const { settings, switches, seats, publish } = this.parts;
    const { project, conversation: key } = watch;
    const since = switches.onSince(project);
    const conversation = memory.catalogue.get(key);
    if (!since || !conversation) return;
    const selection = { memory, conversation: key, since, tools: settings.get('walk.tools', project) };
    const due = dueWalk(conversation, await turnsOf(selection), settings.get('walk.every', project), forced);
    if (!due) return;

    this.parts.privacy.requireOpen(key);
    const distiller = await seats.forConversation(conversation, project);
    watch.calling = true;
    publish('status/changed', {});
    const outcome = await walk({
      ...selection,
      ...due,
      distiller,
      call: { purpose: 'live', project, signal: watch.abort.signal },
      onLanded(effects) {
        for (const chip of hasEffects(effects) ? trailOf(memory, 1) : []) publish('walk/landed', chip);
      },
    });
    memory.store.transact(() => {
      memory.catalogue.update(key, 'waited', outcome === 'waiting' ? due.until : null);
      clearNotices(memory, key);
    });
  }
}
