import type { Source } from '../protocol/kinds';
import { scrub } from '../text/scrub';
import { digest } from './digest';
import { shed } from './shed';
import { isoTime } from './time';
import { describeCall } from './tool-call';
import type { Message, ToolCall, Transcript } from './transcript';

const TITLE_CHARS = 30;

/** What a reader knows about a message besides its content. */
export interface Stamp {
  id: string;
  /** What sets the message apart from every other of this agent and is the same in each copy. Its key comes from it. */
  identity: string[];
  /** The time as the file gives it. */
  at: unknown;
}

/**
 * A transcript in the making. A reader hands it raw text and calls, and nothing gets into a transcript any other way,
 * so shedding, scrubbing and keys are the same for every format.
 */
export class TranscriptDraft {
  id?: string;
  cwd?: string;
  branch?: string;
  remote?: string;
  /** Set by `say` and `call`. A reader corrects it where the file knows better. */
  replying = false;
  /** True for a file that turns out to hold a subagent's conversation. */
  subagent = false;

  private readonly messages: Message[] = [];
  private readonly keys = new Set<string>();
  private readonly ids = new Set<string>();
  private readonly awaited = new Map<string, { stamp: Stamp; call: ToolCall }>();
  private compacted = 0;

  constructor(
    private readonly source: Source,
    private readonly shownTools?: ReadonlySet<string>,
  ) {}

  /** Adds what someone said. False if nothing is left of it after shedding, or it is already there. */
  say(role: 'user' | 'assistant', raw: string, stamp: Stamp): boolean {
    const text = scrub(shed(raw));
    if (!text || !this.add(role, text, stamp)) return false;
    this.replying = role === 'user';
    return true;
  }

  /** Notes a call, which becomes a message at `settle` or `moveOn`. The stamp's id is the call's. */
  call(name: string, input: unknown, stamp: Stamp): void {
    this.awaited.set(stamp.id, { stamp, call: describeCall(name, input, this.cwd, this.shownTools) });
    this.replying = true;
  }

  /** The call with this id, if it still has no result. */
  awaiting(id: string): Readonly<ToolCall> | undefined {
    return this.awaited.get(id)?.call;
  }

  settle(id: string, ok?: boolean): void {
    const awaited = this.awaited.get(id);
    if (!awaited) return;
    this.awaited.delete(id);
    if (ok !== undefined) awaited.call.ok = ok;
    if (ok === false) delete awaited.call.wrote;
    this.add('tool', '', awaited.stamp, awaited.call);
  }

  /** Settles a call that never ran, since the person did not agree to it. */
  decline(id: string): void {
    const call = this.awaited.get(id)?.call;
    if (!call) return;
    call.declined = true;
    delete call.wrote;
    this.settle(id);
  }

  /** Gives up on the results that have not come. */
  moveOn(): void {
    for (const id of this.awaited.keys()) this.settle(id);
  }

  markCompaction(): void {
    this.moveOn();
    this.compacted = this.messages.length;
  }

  /** Undefined if nobody said anything. */
  finish(fallbackId: string): Transcript | undefined {
    const title = titleFrom(this.messages);
    if (title === undefined || this.subagent) return undefined;
    return {
      id: this.id ?? fallbackId,
      source: this.source,
      title,
      ...(this.cwd && { cwd: this.cwd }),
      ...(this.branch && { branch: scrub(this.branch) }),
      ...(this.remote && { remote: withoutLogin(this.remote) }),
      messages: this.messages,
      replying: this.replying,
      compacted: this.compacted,
    };
  }

  private add(role: Message['role'], text: string, stamp: Stamp, call?: ToolCall): boolean {
    const key = digest(this.source, role, ...stamp.identity);
    if (this.keys.has(key)) return false;
    this.keys.add(key);
    const id = this.ids.has(stamp.id) ? `${stamp.id}~${key.slice(0, 8)}` : stamp.id;
    this.ids.add(id);
    const message: Message = { id, key, role, text };
    const at = isoTime(stamp.at);
    if (at) message.at = at;
    if (call) message.call = call;
    this.messages.push(message);
    return true;
  }
}

/** The opening message cut to 30 characters. Undefined if nobody said anything. */
export function titleFrom(messages: readonly Message[]): string | undefined {
  const opening = messages.find(({ role }) => role === 'user') ?? messages.find(({ text }) => text);
  if (!opening) return undefined;
  const words = opening.text.slice(0, 1000).replace(/\s+/g, ' ');
  return Array.from(words.slice(0, TITLE_CHARS * 2))
    .slice(0, TITLE_CHARS)
    .join('')
    .trimEnd();
}

/** A remote that still names its repository, with no user or token in it. */
export function withoutLogin(remote: string): string {
  return scrub(remote.replace(/^(https?:\/\/)[^/]*@/i, '$1'));
}
