import { stripVTControlCharacters } from 'node:util';
import type { Source } from '../protocol/kinds';
import { KnownSecrets } from '../text/known-secrets';
import { scrub } from '../text/scrub';
import { openingLine } from '../text/shorten';
import { digest } from './digest';
import { errorLine } from './error-line';
import { textsOf } from './json';
import { mapCallTexts } from './scrub-messages';
import { stripInjected } from './strip-injected';
import { isoTime } from './time';
import { describeCall } from './tool-call';
import type { Message, ToolCall, Transcript } from './transcript';
import { isProgramPrompt, joinSpans, leadingWords, type Span, spansOf, withoutBreakMarks } from './voice';
import { type Headless, type HeadlessMessage, scriptedAmong } from './voices/headless';

const TITLE_CHARS = 40;

/** Stands for a program's prompt that has no text to keep, so that its turn still has a start. */
export const UNSHOWN_PROMPT = '[A message from another program]';

/** What a reader knows about a message besides its content. */
export interface MessageMeta {
  id: string;
  /** Hashed into the message's key. It must be unique among this agent's messages, and equal in every fork or copy. */
  identity: string[];
  /** The time as the file gives it. */
  at: unknown;
  /** For a `user` message of an agent that ran without its own interface. `finish` decides whether a script wrote it. */
  headless?: Headless;
}

/**
 * Builds a transcript from the raw text and tool calls that a reader gives it. Every format goes through this class,
 * so injected text is stripped, credentials are scrubbed and keys are made in one way.
 */
export class TranscriptDraft {
  id?: string;
  cwd?: string;
  branch?: string;
  remote?: string;
  /** Whether a reply is under way. Inferred from the last message, and overridden by a reader whose format records it. */
  replying = false;
  /** True for a file that turns out to hold a subagent's conversation. */
  subagent = false;
  /** Set by a reader that meets a prompt or a reply, whether or not it finds any text in it. */
  hasTurns = false;
  /** True while the file repeats another agent's conversation. Those messages are left out, since the original is read. */
  copying = false;
  /** Whether any message was left out as a copy. */
  hasCopy = false;

  private readonly messages: Message[] = [];
  private readonly keys = new Set<string>();
  private readonly ids = new Set<string>();
  private readonly pending = new Map<string, { meta: MessageMeta; call: ToolCall }>();
  private readonly headless: (HeadlessMessage & { message: Message })[] = [];
  /** What the person kept private or gave as a secret, which the agent may repeat. */
  private readonly known = new KnownSecrets();
  private compacted = 0;

  constructor(
    private readonly source: Source,
    private readonly shownTools?: ReadonlySet<string>,
  ) {}

  /** False if the text is empty once injected content is stripped, or the message is already there. */
  addMessage(role: 'user' | 'assistant', raw: string, meta: MessageMeta): boolean {
    if (role === 'user') return this.addSpans([{ voice: 'own', text: raw }], meta);
    const text = this.known.withoutRepeats(this.clean(raw));
    if (!text || !this.add({ role, text }, meta)) return false;
    this.replying = false;
    return true;
  }

  /**
   * Adds a `user` message whose voices the file records, such as an approved plan or a program's prompt. Each span
   * starts a line. An `own` span is what came from the person's keyboard, and is searched for pastes and wrappers.
   */
  addSpans(raw: readonly Span[], meta: MessageMeta): boolean {
    const spans = raw
      .map(({ voice, text }) => ({ voice, text: this.clean(text) }))
      .filter(({ text }) => text !== '')
      .map(({ voice, text }, index, all) => ({ voice, text: index < all.length - 1 ? `${text}\n` : text }))
      .flatMap((span) => (span.voice === 'own' ? spansOf({ role: 'user', text: span.text }) : span));
    const message = spans.length > 0 && this.add({ role: 'user', ...joinSpans(spans) }, meta);
    if (!message) return false;
    if (meta.headless) this.headless.push({ message, spans, headless: meta.headless });
    this.replying = true;
    return true;
  }

  /** Records a pending tool call, which becomes a message once it is finished. `meta.id` is the call's id. */
  addCall(name: string, input: unknown, meta: MessageMeta): void {
    this.pending.set(meta.id, { meta, call: describeCall(name, input, this.cwd, this.shownTools) });
    this.replying = true;
  }

  /** The call with this id, if it still has no result. */
  pendingCall(id: string): Readonly<ToolCall> | undefined {
    return this.pending.get(id)?.call;
  }

  /** Turns a pending call into a message. `ok` is left out when the outcome is unknown. `output` is what a command printed. */
  finishCall(id: string, ok?: boolean, output?: unknown): void {
    const pending = this.pending.get(id);
    if (!pending) return;
    this.pending.delete(id);
    if (ok !== undefined) pending.call.ok = ok;
    if (ok === false) delete pending.call.wrote;
    const error = pending.call.command && errorLine(pending.call.command, ok, textsOf(output).join('\n'));
    if (error) pending.call.error = error;
    this.add(
      { role: 'tool', text: '', call: mapCallTexts(pending.call, (text) => this.known.withoutRepeats(text)) },
      pending.meta,
    );
  }

  /** Finishes a call that never ran because the user declined it. */
  declineCall(id: string): void {
    const call = this.pending.get(id)?.call;
    if (!call) return;
    call.declined = true;
    delete call.wrote;
    this.finishCall(id);
  }

  /** Finishes every pending call, with an unknown outcome. */
  finishPendingCalls(): void {
    for (const id of this.pending.keys()) this.finishCall(id);
  }

  /** For a file that says only afterwards that its messages were a copy. */
  dropAllAsCopied(): void {
    this.hasCopy = true;
    this.messages.length = this.compacted = 0;
  }

  markCompaction(): void {
    this.finishPendingCalls();
    this.compacted = this.messages.length;
  }

  /** Undefined if there is no user or assistant text, or the file is a subagent's. */
  finish(fallbackId: string): Transcript | undefined {
    for (const { message } of scriptedAmong(this.headless))
      message.voices = [{ voice: 'program', length: message.text.length }];
    const title = titleFrom(this.messages);
    if (title === undefined || this.subagent) return undefined;
    return {
      id: this.id ?? fallbackId,
      source: this.source,
      title,
      ...(this.cwd && { cwd: this.cwd }),
      ...(this.branch && { branch: scrub(this.branch) }),
      ...(this.remote && { remote: withoutCredentials(this.remote) }),
      messages: this.messages,
      replying: this.replying,
      compacted: this.compacted,
    };
  }

  /** Learns the secrets and private text of an earlier prompt that is not part of this transcript. */
  learn(raw: string): void {
    this.clean(raw);
  }

  private clean(raw: string): string {
    return this.known.learn(stripInjected(raw, (content) => this.known.addPrivate(content)));
  }

  private add(content: Omit<Message, 'id' | 'key' | 'at'>, meta: MessageMeta): Message | undefined {
    const key = digest(this.source, content.role, ...meta.identity);
    this.hasCopy ||= this.copying;
    if (this.copying || this.keys.has(key)) return undefined;
    this.keys.add(key);
    const id = this.ids.has(meta.id) ? `${meta.id}~${key.slice(0, 8)}` : meta.id;
    this.ids.add(id);
    const message: Message = { id, key, ...content };
    const at = isoTime(meta.at);
    if (at) message.at = at;
    this.messages.push(message);
    return message;
  }
}

/** The person's first words. Undefined if no message has text. */
export function titleFrom(messages: readonly Message[]): string | undefined {
  const prompt = messages.find((message) => message.role === 'user' && !isProgramPrompt(message));
  const opening = prompt ?? messages.find(({ role }) => role === 'user') ?? messages.find(({ text }) => text);
  if (!opening) return undefined;
  const words = withoutBreakMarks((leadingWords(opening) || opening.text).slice(0, 1000));
  return openingLine(stripVTControlCharacters(words), TITLE_CHARS);
}

/** Removes the user name and token from a git remote's URL. */
export function withoutCredentials(remote: string): string {
  return scrub(remote.replace(/^(https?:\/\/)[^/]*@/i, '$1'));
}
