import { setTimeout as sleep } from 'node:timers/promises';
import { fileStamp } from '../conversations/transcript-importer';
import type { HistoryScanner, ScanResult } from '../conversations/history-scanner';
import type { Memories } from '../memory/memories';
import type { Memory } from '../memory/memory';
import type { PermissionGuards } from '../projects/permission-guards';
import type { Settings } from '../projects/settings';
import { offError, type Switches } from '../projects/switches';
import { failureOf } from '../protocol/errors';
import type { Log } from '../system/log';
import { KeyedQueue } from '../system/keyed-queue';
import { presentPath } from '../transcripts/discovery';
import type { LiveWalker } from './live-walker';

const POLL_MS = 1000;
/** A reported reply is usually written within moments, so polling starts at this interval and doubles. */
const FIRST_POLL_MS = 25;
/** How long a transcript is followed. VS Code may not save a chat for a minute. */
const FOLLOW_MS = 90_000;
/** How long the walk at a conversation's end waits for a reply that is still being written. */
const LAST_REPLY_MS = 3000;
/** A large history is scanned less often, so that scanning takes no more than this share of a core. */
const SCAN_CPU_SHARE = 0.04;
const SLOWEST_SCAN_MS = 10_000;

export interface TailerDependencies {
  memories: Memories;
  histories: HistoryScanner;
  settings: Settings;
  switches: Switches;
  guards: PermissionGuards;
  live: LiveWalker;
  log: Log;
}

export interface FollowRequest {
  project: string;
  /** The conversation's key in the catalogue. */
  conversation: string;
  /**
   * Decides when the walker is woken:
   * - `changed` (a scan saw the file change): once it has stopped changing.
   * - `reply`: on every change, since the hook may fire before the reply is written.
   * - `compacting` and `end`: the same, with a forced walk.
   */
  reason: 'changed' | 'reply' | 'compacting' | 'end';
  /** The transcript, which need not exist yet. The default is the file that the catalogue records. */
  path?: string;
  /** Told of the first failure. Following goes on, since a store may be unlocked or a half-written file finished. */
  onFailure?: (error: unknown) => void;
}

interface FollowedTranscript extends FollowRequest {
  startedAt: number;
  expiresAt: number;
  stopped: boolean;
  forcedWalkPending: boolean;
  /** The file's stamp at the last poll that found it. */
  stamp?: string;
}

/** A project that has clients attached. */
interface Attachment {
  clients: number;
  /** How many of the clients want waiting turns walked, and not only new ones. */
  catchUpClients: number;
  catchUpPending: boolean;
  timer?: NodeJS.Timeout;
}

/**
 * Keeps the store's copies of agents' transcripts up to date, and wakes the live walker as they grow.
 *
 * `follow` polls one conversation's transcript. A hook or the gateway calls it to report an event. So does the history
 * scan, which repeats while a client is attached and finds the conversations that nothing reports.
 *
 * File events are not used: they go missing on network and container mounts, and need the folder to exist.
 */
export class Tailer {
  private readonly followed = new Map<string, FollowedTranscript>();
  private readonly attachments = new Map<string, Attachment>();
  private readonly scans = new KeyedQueue();
  private readonly closing = new AbortController();

  constructor(private readonly deps: TailerDependencies) {}

  /** Starts following a transcript in the background, in place of any earlier request for that conversation. */
  follow(request: FollowRequest): void {
    const { project, conversation, reason } = request;
    // An agent may name its transcript at one event and not at the next, before the file has been written.
    const path = request.path ?? this.followed.get(followKey(project, conversation))?.path;
    this.unfollow(project, conversation);
    const startedAt = performance.now();
    const forcedWalkPending = reason === 'compacting' || reason === 'end';
    const expiresAt = startedAt + FOLLOW_MS;
    const followed = { ...request, path, startedAt, expiresAt, stopped: false, forcedWalkPending };
    this.followed.set(followKey(project, conversation), followed);
    this.pollUntilStopped(followed).catch((error: unknown) => this.logFailure(project, error));
  }

  unfollow(project: string, conversation: string): void {
    const followed = this.followed.get(followKey(project, conversation));
    if (followed) followed.stopped = true;
    this.followed.delete(followKey(project, conversation));
  }

  /** Scans the project's history repeatedly, until the returned function is called. */
  attach(project: string, catchUp: boolean): () => void {
    const attachment = this.attachments.get(project) ?? { clients: 0, catchUpClients: 0, catchUpPending: false };
    attachment.catchUpPending ||= catchUp;
    attachment.catchUpClients += Number(catchUp);
    this.attachments.set(project, attachment);
    if (attachment.clients++ === 0) void this.scanWhileAttached(project, attachment);
    return () => {
      attachment.catchUpClients -= Number(catchUp);
      if (--attachment.clients > 0) return;
      clearTimeout(attachment.timer);
      this.attachments.delete(project);
    };
  }

  /** Has the next scan of each attached project retry the turns that are waiting for a walk. */
  catchUp(): void {
    for (const attachment of this.attachments.values()) attachment.catchUpPending = attachment.catchUpClients > 0;
  }

  /** Scans the project's history once and updates the copies. Turns from before memory was on are not walked. */
  refresh(memory: Memory): Promise<ScanResult> {
    return this.scans.run(memory.id, () => this.scan(memory));
  }

  /** Like `refresh`, but reads nothing for a project that is off. */
  async refreshIfOn(memory: Memory): Promise<ScanResult | undefined> {
    return this.deps.switches.onSince(memory.id) ? this.refresh(memory) : undefined;
  }

  async finish(): Promise<void> {
    this.closing.abort();
    await this.scans.finish();
  }

  private async pollUntilStopped(followed: FollowedTranscript): Promise<void> {
    const { memories, switches } = this.deps;
    const { project, onFailure } = followed;
    let waitMs = followed.reason === 'changed' ? POLL_MS : FIRST_POLL_MS;
    let failures = 0;
    try {
      for (let first = true; switches.onSince(project); first = false) {
        await memories
          .use(memories.ofProject(project), (memory) => this.poll(memory, followed, first))
          .catch((error: unknown) => {
            if (failures++ > 0) return;
            this.logFailure(project, error);
            onFailure?.(error);
          });
        await sleep(waitMs, undefined, { ref: false });
        waitMs = Math.min(POLL_MS, waitMs * 2);
        // A forced walk that was waiting for the last reply gets one more poll, even when stopped.
        if (followed.stopped && !(followed.forcedWalkPending && followed.stamp)) return;
        if (this.closing.signal.aborted || performance.now() > followed.expiresAt) return;
        if (followed.reason === 'changed' && !this.attachments.has(project)) return;
      }
    } finally {
      if (!followed.stopped) this.unfollow(project, followed.conversation);
    }
  }

  /** Reads the transcript once, and wakes the walker if it is time. The ledger keeps a turn from being filed twice. */
  private async poll(memory: Memory, followed: FollowedTranscript, first: boolean): Promise<void> {
    const { live } = this.deps;
    const { project, reason } = followed;
    const copy = await this.updateCopy(memory, followed, first);
    const conversation = copy && memory.catalogue.get(copy.key);
    if (!conversation) return;
    const changed = copy.stamp !== followed.stamp;
    followed.stamp = copy.stamp;
    if (changed) live.restartQuietTimer(project, conversation.key);

    if (reason === 'changed') {
      if (changed || followed.stopped) return;
      this.unfollow(project, followed.conversation);
      live.wake(project, conversation.key);
      return;
    }
    const replyMayCome =
      reason === 'end' && conversation.replying && performance.now() - followed.startedAt < LAST_REPLY_MS;
    const forceNow = followed.forcedWalkPending && (!replyMayCome || followed.stopped);
    if (forceNow) followed.forcedWalkPending = false;
    // Whatever is written after the end is forced too, since no later hook will report it.
    const afterEnd = reason === 'end' && !followed.forcedWalkPending;
    if (changed || forceNow) live.wake(project, conversation.key, forceNow || afterEnd);
  }

  /** Copies the transcript if it has changed. If its path is unknown, the first poll scans the history for it. */
  private async updateCopy(memory: Memory, followed: FollowedTranscript, first: boolean) {
    const findPath = () => {
      const path = followed.path ?? memory.catalogue.get(followed.conversation)?.path;
      return path && presentPath(path);
    };
    if (first && !findPath()) await this.refresh(memory);
    const path = findPath();
    const stamp = path && fileStamp(path);
    if (!path || !stamp) return undefined;

    const tools = this.deps.settings.get('walk.tools', memory.id);
    const { conversation: key } =
      memory.copies.currentImport(path, stamp, tools) ??
      (await memory.copies.importFile(path, stamp, { tools, live: true }));
    if (key === undefined) return undefined;
    memory.catalogue.update(key, 'live', 1);
    return { key, stamp };
  }

  private async scan(memory: Memory): Promise<ScanResult> {
    const { histories, settings, switches, guards, live } = this.deps;
    const project = memory.id;
    const tools = settings.get('walk.tools', project);
    const requireOn = () => {
      if (!switches.onSince(project)) throw offError('turned-off');
    };
    const scan = await guards.during(requireOn, this.closing.signal, (signal) =>
      histories.scan(project, memory.copies, { tools, live: true, signal }),
    );
    const since = switches.onSince(project);
    if (!since || !this.attachments.has(project)) return scan;
    for (const conversation of scan.changed.filter((key) => memory.ledger.hasUnmarkedSince(key, since))) {
      live.restartQuietTimer(project, conversation);
      const followed = this.followed.get(followKey(project, conversation));
      if (followed) followed.expiresAt = performance.now() + FOLLOW_MS;
      else this.follow({ project, conversation, reason: 'changed' });
    }
    return scan;
  }

  private async scanWhileAttached(project: string, attachment: Attachment): Promise<void> {
    const { memories, switches, live } = this.deps;
    const startedAt = performance.now();
    try {
      if (!switches.onSince(project)) return;
      await memories.use(memories.ofProject(project), async (memory) => {
        await this.refresh(memory);
        if (attachment.catchUpPending) live.catchUp(memory);
        attachment.catchUpPending = false;
      });
    } catch (error) {
      this.logFailure(project, error);
    } finally {
      const waitMs = Math.min(SLOWEST_SCAN_MS, Math.max(POLL_MS, (performance.now() - startedAt) / SCAN_CPU_SHARE));
      if (attachment.clients > 0 && !this.closing.signal.aborted)
        attachment.timer = setTimeout(() => void this.scanWhileAttached(project, attachment), waitMs);
    }
  }

  private logFailure(project: string, error: unknown): void {
    this.deps.log('tailing failed', { project, code: failureOf(error).code });
  }
}

function followKey(project: string, conversation: string): string {
  return `${project} ${conversation}`;
}
