import type { AnsweredQuestion } from '../../transcripts/answers';
import { digest, isUuid } from '../../transcripts/digest';
import { type MessageMeta, type TranscriptDraft, UNSHOWN_PROMPT, withoutCredentials } from '../../transcripts/draft';
import type { TranscriptFormat, TranscriptOrigin, FormatReader } from '../../transcripts/format';
import {
  type JsonObject,
  asObject,
  isJsonObject,
  nonEmptyString,
  objectsIn,
  parseJson,
  textsOf,
} from '../../transcripts/json';
import { isApproval } from '../../transcripts/answers';
import { CodexCalls } from './calls';
import { headlessIn, isHelperThread, isInjected, isProgramsText, isProgramsTurn, requestIn, sentText } from './content';
import { planIn, proposedPlan, repliesIn, spansOfAnswer, verifiedAnswers } from './decisions';
import { unknownInCodex } from './record-types';

const ENVELOPES = new Set<unknown>(['session_meta', 'turn_context', 'response_item', 'event_msg', 'compacted']);
/** A conversation that Codex imported from another agent has turns with this id, and this reply at its end. */
const IMPORTED_TURN = /^external-import-/;
export const END_OF_IMPORT = '<EXTERNAL SESSION IMPORTED>';

/** The earliest files have no envelopes: a header with no type, and then bare response items. */
const isBareHeader = (record: JsonObject) =>
  'id' in record && 'instructions' in record && 'timestamp' in record && !('type' in record || 'role' in record);

export const codex: TranscriptFormat = {
  source: 'codex',
  label: 'Codex',
  recognises: (record) =>
    (ENVELOPES.has(record.type) && isJsonObject(record.payload)) ||
    isBareHeader(record) ||
    record.record_type === 'state',
  unknownType: unknownInCodex,
  originIn,
  contextIn({ type, payload }) {
    const { role, content } = asObject(payload);
    return type === 'response_item' && role === 'developer' ? textsOf(content) : [];
  },
  createReader: (draft) => new CodexReader(draft),
};

function originIn(record: JsonObject): TranscriptOrigin | undefined {
  const item = isJsonObject(record.payload) ? record.payload : record;
  const context =
    item.role === 'user' ? textsOf(item.content).find((text) => text.startsWith('<environment_context>')) : '';
  const cwd = nonEmptyString(item.cwd) ?? /(?:<cwd>|Current working directory: )([^<\n]+)/.exec(context ?? '')?.[1];
  if (!cwd) return undefined;
  const remote = nonEmptyString(asObject(item.git).repository_url);
  return { cwd, ...(remote && { remote: withoutCredentials(remote) }) };
}

type Speaker = 'user' | 'assistant';

/**
 * Codex writes most messages twice: as an event, which is what the user saw, and as a response item, which is what the
 * model saw and may be injected. Text is taken from events, and from response items only in a file that has no events.
 */
class CodexReader implements FormatReader {
  private readonly calls: CodexCalls;
  private header: JsonObject = {};
  /** The event that opened the present turn. */
  private turn: JsonObject = {};
  private hasEvents = false;
  /** A prompt from a response item, held until it is clear that no event repeats it. */
  private pendingPrompt?: { content: unknown; at: unknown };
  /** Set from when a program starts a turn until its prompt is read. `text` stands in if none is recorded. */
  private fromProgram?: { text: string };
  /** True from a turn's start until its first message or call. */
  private turnIsEmpty = false;
  /** The plan that waits for the person's word. */
  private plan?: { id: string; text: string };
  /** By question, the options that the agent offered without stopping its turn. */
  private readonly offered = new Map<string, string[]>();
  private last?: { role: Speaker; text: string; stream: string };
  /** The conversation that this one descends from, or itself. A fork that replays its parent gets the parent's keys. */
  private rootId = '';
  private turnId = '';
  private turnHasId = false;
  private position = 0;

  constructor(private readonly draft: TranscriptDraft) {
    this.calls = new CodexCalls(draft, (id, at) => ({ id, identity: [this.turnId, id], at }));
  }

  addRecord(record: JsonObject): void {
    const { type, timestamp = this.header.timestamp } = record;
    const payload = asObject(record.payload);
    this.draft.cwd ??= originIn(record)?.cwd;
    if (type === 'session_meta') this.readHeader(payload);
    else if (type === 'event_msg') this.readEvent(payload, timestamp);
    else if (type === 'response_item') this.readItem(payload, timestamp);
    else if (type === 'retained_context') this.readScriptsAnswers(payload, timestamp);
    else if (type === 'inter_agent_communication_metadata') this.readMail(payload);
    else if (type === 'compacted') this.draft.markCompaction();
    else if (isBareHeader(record)) this.readHeader(record);
    else if (!('payload' in record)) this.readItem(record, timestamp);
  }

  end(): Promise<void> {
    this.flushPendingPrompt();
    return Promise.resolve();
  }

  private readHeader(header: JsonObject): void {
    const { draft } = this;
    const id = nonEmptyString(header.id);
    if (this.position === 0 && this.turnId === '') this.rootId = nonEmptyString(header.forked_from_id) ?? id ?? '';
    if (draft.id !== undefined) return;
    const git = asObject(header.git);
    draft.id = id;
    draft.branch = nonEmptyString(git.branch);
    draft.remote = nonEmptyString(git.repository_url);
    draft.subagent = isHelperThread(header);
    this.header = header;
    this.calls.recordsCommands = header.history_mode === 'paginated';
    if (header.thread_source === 'automation') this.fromProgram = { text: UNSHOWN_PROMPT };
  }

  private readEvent(event: JsonObject, at: unknown): void {
    const { draft } = this;
    const item = event.type === 'item_completed' ? asObject(event.item) : event;
    switch (item.type) {
      case 'task_started':
      case 'turn_started':
        this.startTurn(item);
        break;
      case 'user_message':
      case 'UserMessage':
        this.hasEvents = draft.hasTurns = true;
        this.pendingPrompt = undefined;
        if ((item.kind ?? 'plain') === 'plain') this.addPrompt(item.message ?? item.content, at, item.type);
        break;
      case 'agent_message':
      case 'AgentMessage':
        this.hasEvents = true;
        this.addReply(textsOf(item.message ?? item.content).join('\n'), at, item.type);
        if (item.phase === 'commentary' || item.delivery === 'async') draft.replying = true;
        this.noteOptions(item);
        break;
      case 'Plan':
        this.addPlan(nonEmptyString(item.text), at);
        break;
      case 'exec_command_end':
      case 'CommandExecution':
        this.calls.readCommandEvent(item, at);
        break;
      case 'patch_apply_end':
      case 'FileChange':
        this.calls.readEditEvent(item, at);
        break;
      case 'mcp_tool_call_end':
      case 'McpToolCall':
        this.calls.readMcpEvent(item, at);
        break;
      case 'task_complete':
      case 'turn_complete':
      case 'turn_aborted':
        draft.finishPendingCalls();
        draft.replying = draft.copying = false;
        this.fromProgram = undefined;
    }
  }

  private readItem(item: JsonObject, at: unknown): void {
    const { type, role, content } = item;
    if (type === 'function_call_output' || type === 'custom_tool_call_output') {
      for (const answered of this.calls.readOutput(item, at)) this.addAnswer(answered, at);
    } else if (type === 'function_call' || type === 'custom_tool_call' || type === 'local_shell_call') {
      this.beginReply(at);
      const id = nonEmptyString(item.call_id ?? item.id);
      if (!id) return;
      this.last = undefined;
      this.calls.readCall(id, item, at);
      if (item.name === 'request_user_input_async')
        this.noteOptions(asObject(parseJson(textsOf(item.arguments).join())));
    } else if (type === 'agent_message') {
      // Another agent's message in mid-turn is left out, since the turn is still the person's.
      if (this.turnIsEmpty && this.fromProgram) this.fromProgram.text = textsOf(content).join('\n') || UNSHOWN_PROMPT;
    } else if (type === 'message' && role === 'assistant') {
      const text = textsOf(content).join('\n');
      if (!this.hasEvents) this.addReply(text, at, 'item');
      this.addPlan(proposedPlan(text), at);
    } else if (type === 'message' && role === 'user' && !this.hasEvents && !isInjected(item) && sentText(content)) {
      this.pendingPrompt = { content, at };
    }
  }

  private startTurn(event: JsonObject): void {
    const id = nonEmptyString(event.turn_id) ?? '';
    this.turn = event;
    this.turnIsEmpty = true;
    this.draft.copying = IMPORTED_TURN.test(id);
    if (isProgramsTurn(event)) this.fromProgram = { text: UNSHOWN_PROMPT };
    this.turnHasId = isUuid(id);
    if (!this.turnHasId) return;
    this.turnId = id;
    this.position = 0;
  }

  private readMail({ trigger_turn: startsTurn }: JsonObject): void {
    if (startsTurn === true && this.turnIsEmpty) this.fromProgram ??= { text: UNSHOWN_PROMPT };
  }

  private flushPendingPrompt(): void {
    const pending = this.pendingPrompt;
    this.pendingPrompt = undefined;
    if (pending) this.addPrompt(pending.content, pending.at, 'item');
  }

  /** Gives the turn its prompt, before the first thing that the agent says or does. */
  private beginReply(at: unknown): void {
    this.draft.hasTurns = true;
    this.flushPendingPrompt();
    const id = `${this.turnId || this.rootId}#program`;
    if (this.fromProgram) this.draft.addSpans([{ voice: 'program', ...this.fromProgram }], { id, identity: [id], at });
    this.fromProgram = undefined;
    this.turnIsEmpty = false;
  }

  private addPrompt(content: unknown, at: unknown, stream: string): void {
    const { draft, plan } = this;
    const place = this.nextPlace('user', sentText(content), at, stream);
    if (!place) return;
    const text = requestIn(content).trim();
    const byProgram = this.fromProgram !== undefined || isProgramsText(text);
    this.fromProgram = undefined;
    this.turnIsEmpty = false;
    if (byProgram) {
      draft.addSpans([{ voice: 'program', text }], place);
      return;
    }
    const headless = headlessIn(this.header, this.turn);
    const replies = repliesIn(text, this.offered);
    draft.addSpans(replies ?? planIn(text) ?? [{ voice: 'own', text }], { ...place, headless });
    if (!replies) this.plan = undefined;
    if (!plan || !isApproval(text)) return;
    draft.addSpans([{ voice: 'approved', text: plan.text }], {
      id: `${place.id}#plan`,
      identity: [plan.id],
      at,
      headless,
    });
  }

  private addReply(text: string, at: unknown, stream: string): void {
    this.beginReply(at);
    const place = this.nextPlace('assistant', text, at, stream);
    if (text.trim() === END_OF_IMPORT && !this.draft.copying) this.draft.dropAllAsCopied();
    else if (place) this.draft.addMessage('assistant', text, place);
  }

  /** In Plan mode, Codex takes the plan out of the reply and records it apart. */
  private addPlan(proposed: string | undefined, at: unknown): void {
    const text = proposed?.trim();
    if (!text || text === this.plan?.text) return;
    this.beginReply(at);
    const id = `${this.turnId || this.rootId}#plan-${digest(text).slice(0, 8)}`;
    this.plan = { id, text };
    if (!this.last?.text.includes(text)) this.draft.addMessage('assistant', text, { id, identity: [id], at });
  }

  private noteOptions({ questions }: JsonObject): void {
    for (const { title, options } of objectsIn(questions))
      if (typeof title === 'string') this.offered.set(title, textsOf(options));
  }

  /** The question takes a place of its own, although it is kept as part of the answer. */
  private addAnswer(answered: AnsweredQuestion, at: unknown): void {
    this.nextPlace('assistant', answered.question, at, 'question');
    const place = this.nextPlace('user', answered.answers.join('\n'), at, 'question');
    if (place) this.draft.addSpans(spansOfAnswer(answered), { ...place, headless: headlessIn(this.header, this.turn) });
  }

  /** A question that a script asked has no call of its own, so this record is the only trace of its answer. */
  private readScriptsAnswers(record: JsonObject, at: unknown): void {
    const call = nonEmptyString(record.call_id);
    if (record.type !== 'verified_answer' || !call || this.calls.has(call)) return;
    for (const [index, answered] of verifiedAnswers(record).entries()) {
      const id = `${call}#answer-${index + 1}`;
      this.draft.addSpans(spansOfAnswer(answered), { id, identity: [this.turnId, id], at });
    }
  }

  /**
   * Identifies the next message. Undefined if it is empty, or repeats the last one in the other stream. Older files have
   * no ids, and a fork rewrites the times, so there a turn is identified by the prompts that led to it.
   */
  private nextPlace(role: Speaker, raw: string, at: unknown, stream: string): MessageMeta | undefined {
    const text = raw.trim();
    const repeated = this.last?.role === role && this.last.text === text && this.last.stream !== stream;
    if (!text || repeated) return undefined;
    this.last = { role, text, stream };
    if (role === 'user') this.draft.finishPendingCalls();
    if (role === 'user' && !this.turnHasId) {
      this.turnId = digest(this.rootId, this.turnId, text);
      this.position = 0;
    }
    const id = `${this.turnId || this.rootId}#${this.position++}`;
    return { id, identity: [id, text], at };
  }
}
