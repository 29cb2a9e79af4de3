import type { DatedMessage } from '../conversations/catalogue';
import { OpenTurnFiles, type ChatTurn, type OpenTurn } from './open-turns';
import { failureOf } from '../protocol/errors';
import type { Client } from '../core/clients';
import type { Core } from '../core/core';

interface Held extends OpenTurn {
  client: Client;
  /** Whether the last message is a call that has not ended. */
  calling: boolean;
}

/** Keeps the participant's unfinished turns on disk, and closes those whose window or sidecar has died. */
export class Replies {
  /** Settles once the turns that the last sidecar left open are closed. */
  readonly recovered: Promise<unknown>;
  private readonly files: OpenTurnFiles;
  private readonly held = new Map<string, Held>();
  private readonly watched = new WeakSet<Client>();

  constructor(private readonly core: Core) {
    this.files = new OpenTurnFiles(core.home);
    this.recovered = Promise.all(this.files.names().map((name) => this.interrupt(name)));
  }

  /** Records how far a turn has got. */
  hold(turn: ChatTurn, open: OpenTurn, client: Client): void {
    const name = this.files.nameOf(turn);
    const last = turn.reply?.at(-1);
    const calling = last !== undefined && 'tool' in last && (last.state === 'running' || last.state === 'asking');
    this.files.write(name, open);
    this.held.set(name, { ...open, client, calling });
    if (!this.core.clients.all.has(client)) this.abandon(client);
    else if (!this.watched.has(client)) client.rpc.onDispose(() => this.abandon(client));
    this.watched.add(client);
  }

  /** The turn has ended, and is in its conversation. */
  release(turn: ChatTurn): void {
    this.forget(this.files.nameOf(turn));
  }

  /** No more of the turn will be stored, so it is closed where it stands. */
  cutShort(turn: ChatTurn): Promise<void> {
    return this.interrupt(this.files.nameOf(turn));
  }

  /** Drops the open turns of a conversation that has been deleted. */
  drop(project: string, conversation: string): void {
    for (const [name] of this.heldIn(project, conversation)) this.forget(name);
  }

  /** What has been said so far in a conversation's open turns. */
  growing(project: string, conversation: string): DatedMessage[] {
    return this.heldIn(project, conversation).flatMap(([, { transcript, calling }]) =>
      transcript.messages.slice(0, calling ? -1 : undefined).map((message) => ({ ...message, at: message.at ?? '' })),
    );
  }

  private heldIn(project: string, conversation: string): [string, Held][] {
    return [...this.held].filter(([, held]) => held.project === project && held.conversation === conversation);
  }

  private abandon(client: Client): void {
    for (const [name, held] of this.held) if (held.client === client) void this.interrupt(name);
  }

  /** If the store cannot be written the file stays, for the next sidecar. */
  private async interrupt(name: string): Promise<void> {
    const { memories, live, log } = this.core;
    try {
      const open = this.files.read(name);
      if (!open) {
        this.forget(name);
        return;
      }
      await memories.useExisting([memories.ofProject(open.project)], ([memory]) => {
        // The turn may have grown or ended while the store was opened.
        const { conversation, transcript } = this.files.read(name) ?? {};
        if (memory && conversation && transcript) {
          const messages = transcript.messages.map((message, index, all) =>
            index === all.length - 1 ? { ...message, interrupted: true } : message,
          );
          const stored = memory.catalogue.extend(conversation, { ...transcript, messages, replying: false });
          if (stored) live.heard(memory.id, conversation);
        }
        this.forget(name);
      });
    } catch (error) {
      log('turn not closed', { code: failureOf(error).code });
    }
  }

  private forget(name: string): void {
    this.held.delete(name);
    this.files.remove(name);
  }
}
