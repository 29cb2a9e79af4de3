import type { DatedMessage } from '../../conversations/catalogue';
import type { ChatTurn } from './turn-transcript';
import { OpenTurnFiles, type OpenTurn } from './open-turn-files';
import { failureOf } from '../../protocol/errors';
import type { Client } from '../../core/clients';
import type { Core } from '../../core/core';

interface TrackedTurn extends OpenTurn {
  client: Client;
  /** Whether the last message is a call that has not ended. */
  endsInPendingCall: boolean;
}

/** Keeps `@waymark`'s unfinished turns on disk, and stores them as interrupted if their window or sidecar dies. */
export class OpenTurns {
  /** Settles once the turns that the last sidecar left open are closed. */
  readonly recovered: Promise<unknown>;
  private readonly files: OpenTurnFiles;
  private readonly tracked = new Map<string, TrackedTurn>();
  private readonly watched = new WeakSet<Client>();

  constructor(private readonly core: Core) {
    this.files = new OpenTurnFiles(core.home);
    this.recovered = Promise.all(this.files.names().map((name) => this.storeAsInterrupted(name)));
  }

  /** Saves a turn's progress, to be stored as interrupted if its client disconnects. */
  saveProgress(turn: ChatTurn, open: OpenTurn, client: Client): void {
    const name = this.files.nameOf(turn);
    const last = turn.reply?.at(-1);
    const endsInPendingCall =
      last !== undefined && 'tool' in last && (last.state === 'running' || last.state === 'asking');
    this.files.write(name, open);
    this.tracked.set(name, { ...open, client, endsInPendingCall });
    if (!this.core.clients.all.has(client)) this.interruptAllOf(client);
    else if (!this.watched.has(client)) client.rpc.onDispose(() => this.interruptAllOf(client));
    this.watched.add(client);
  }

  /** Call it once the finished turn is stored in its conversation. */
  release(turn: ChatTurn): void {
    this.remove(this.files.nameOf(turn));
  }

  /** Stores the saved part of a turn as interrupted, when no more of it will be accepted. */
  interrupt(turn: ChatTurn): Promise<void> {
    return this.storeAsInterrupted(this.files.nameOf(turn));
  }

  /** Drops the open turns of a conversation that has been deleted. */
  drop(project: string, conversation: string): void {
    for (const [name] of this.trackedIn(project, conversation)) this.remove(name);
  }

  /** The messages so far in a conversation's open turns, without a tool call that is still pending. */
  messagesIn(project: string, conversation: string): DatedMessage[] {
    return this.trackedIn(project, conversation).flatMap(([, { transcript, endsInPendingCall }]) =>
      transcript.messages
        .slice(0, endsInPendingCall ? -1 : undefined)
        .map((message) => ({ ...message, at: message.at ?? '' })),
    );
  }

  private trackedIn(project: string, conversation: string): [string, TrackedTurn][] {
    return [...this.tracked].filter(
      ([, tracked]) => tracked.project === project && tracked.conversation === conversation,
    );
  }

  private interruptAllOf(client: Client): void {
    for (const [name, tracked] of this.tracked) if (tracked.client === client) void this.storeAsInterrupted(name);
  }

  /** If the store cannot be written the file stays, for the next sidecar. */
  private async storeAsInterrupted(name: string): Promise<void> {
    const { memories, live, log } = this.core;
    try {
      const open = this.files.read(name);
      if (!open) {
        this.remove(name);
        return;
      }
      await memories.useExisting([memories.ofProject(open.project)], ([memory]) => {
        // The turn may have grown or ended while the store was opened.
        const { conversation, transcript } = this.files.read(name) ?? {};
        if (memory && conversation && transcript) {
          const messages = transcript.messages.map((message, index, all) =>
            index === all.length - 1 ? { ...message, interrupted: true } : message,
          );
          const stored = memory.catalogue.appendTurn(conversation, { ...transcript, messages, replying: false });
          if (stored) live.restartQuietTimer(memory.id, conversation);
        }
        this.remove(name);
      });
    } catch (error) {
      log('turn not closed', { code: failureOf(error).code });
    }
  }

  private remove(name: string): void {
    this.tracked.delete(name);
    this.files.remove(name);
  }
}
