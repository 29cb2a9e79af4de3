import { digest, isUuid } from '../digest';
import { type TranscriptDraft, withoutCredentials } from '../draft';
import type { TranscriptFormat, TranscriptOrigin, FormatReader } from '../format';
import { type JsonObject, asObject, isJsonObject, parseJson, nonEmptyString, textsOf } from '../json';
import { answeredQuestions, callOutcome, typedText } from './codex-content';

const ENVELOPES = new Set<unknown>(['session_meta', 'turn_context', 'response_item', 'event_msg', 'compacted']);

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
  originIn,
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
  private hasEvents = false;
  /** A prompt from a response item, held until it is clear that no event repeats it. */
  private pendingPrompt?: { text: string; at: unknown };
  private last?: { role: Speaker; text: string; stream: string };
  /** The conversation that this one descends from, or itself. A fork that replays its parent gets the parent's keys. */
  private rootId = '';
  private turnId = '';
  private turnHasId = false;
  private position = 0;
  private startedAt: unknown;
  /** By process id, the call that started each process that is still running. */
  private readonly processes = new Map<string, string>();
  /** By call id, the arguments that are needed to interpret the call's output. */
  private readonly followUps = new Map<string, JsonObject>();

  constructor(private readonly draft: TranscriptDraft) {}

  addRecord(record: JsonObject): void {
    const { type, timestamp = this.startedAt } = record;
    const payload = asObject(record.payload);
    this.draft.cwd ??= originIn(record)?.cwd;
    if (type === 'session_meta') this.readHeader(payload);
    else if (type === 'event_msg') this.readEvent(payload, timestamp);
    else if (type === 'response_item') this.readItem(payload, timestamp);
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
    draft.subagent = 'subagent' in asObject(header.source) || header.thread_source === 'subagent';
    this.startedAt = header.timestamp;
  }

  private readEvent(event: JsonObject, at: unknown): void {
    const { draft } = this;
    const item = event.type === 'item_completed' ? asObject(event.item) : event;
    const callId = nonEmptyString(item.call_id ?? item.id) ?? '';
    switch (item.type) {
      case 'task_started':
      case 'turn_started':
        this.startTurn(nonEmptyString(item.turn_id));
        break;
      case 'user_message':
      case 'UserMessage':
        this.hasEvents = true;
        this.pendingPrompt = undefined;
        if ((item.kind ?? 'plain') === 'plain')
          this.addMessage('user', typedText(item.message ?? item.content), at, item.type);
        break;
      case 'agent_message':
      case 'AgentMessage':
        this.hasEvents = true;
        this.flushPendingPrompt();
        this.addMessage('assistant', textsOf(item.message ?? item.content).join('\n'), at, item.type);
        if (item.phase === 'commentary') draft.replying = true;
        break;
      case 'exec_command_end':
      case 'CommandExecution':
        if (typeof item.exit_code === 'number') draft.finishCall(callId, item.exit_code === 0, item.aggregated_output);
        break;
      case 'patch_apply_end':
      case 'FileChange':
      case 'McpToolCall':
        draft.finishCall(callId, item.success === true || item.status === 'completed');
        break;
      case 'task_complete':
      case 'turn_complete':
      case 'turn_aborted':
        draft.finishPendingCalls();
        draft.replying = false;
    }
  }

  private readItem(item: JsonObject, at: unknown): void {
    const { type, role, content } = item;
    if (type === 'function_call_output' || type === 'custom_tool_call_output') this.readOutput(item, at);
    else if (type === 'function_call' || type === 'custom_tool_call' || type === 'local_shell_call')
      this.readCall(item, at);
    else if (type === 'message' && !this.hasEvents && (role === 'user' || role === 'assistant')) {
      const text = role === 'user' ? typedText(content) : textsOf(content).join('\n');
      if (role === 'user') this.pendingPrompt = text ? { text, at } : this.pendingPrompt;
      else {
        this.flushPendingPrompt();
        this.addMessage(role, text, at, 'item');
      }
    }
  }

  private readCall(item: JsonObject, at: unknown): void {
    this.flushPendingPrompt();
    const id = nonEmptyString(item.call_id ?? item.id);
    if (!id) return;
    const tool = nonEmptyString(item.name) ?? 'shell';
    const namespace = nonEmptyString(item.namespace)?.replace(/_+$/, '');
    const input = item.arguments ?? item.input ?? item.action;
    this.last = undefined;
    this.draft.addCall(namespace?.startsWith('mcp') ? `${namespace}__${tool}` : tool, input, {
      id,
      identity: [this.turnId, id],
      at,
    });
    if (tool === 'write_stdin' || tool === 'request_user_input')
      this.followUps.set(id, asObject(parseJson(nonEmptyString(input) ?? '')));
  }

  /** A long command's exit status comes later, in an event or in the output of a call that polls it. */
  private readOutput({ call_id: callId, output }: JsonObject, at: unknown): void {
    const id = nonEmptyString(callId) ?? '';
    const followUp = this.followUps.get(id);
    this.followUps.delete(id);
    if (!followUp && !this.draft.pendingCall(id)) return;
    const { ok, runningProcess } = callOutcome(output);
    if (runningProcess && !followUp) {
      this.processes.set(runningProcess, id);
      return;
    }
    const polled = typeof followUp?.session_id === 'number' && this.processes.get(String(followUp.session_id));
    if (polled && ok !== undefined) this.draft.finishCall(polled, ok, output);
    this.draft.finishCall(id, ok, output);
    for (const { question, answer } of followUp ? answeredQuestions(followUp, output) : []) {
      this.addMessage('assistant', question, at, 'question');
      this.addMessage('user', answer, at, 'question');
    }
  }

  private flushPendingPrompt(): void {
    const pending = this.pendingPrompt;
    this.pendingPrompt = undefined;
    if (pending) this.addMessage('user', pending.text, pending.at, 'item');
  }

  private startTurn(id: string | undefined): void {
    this.turnHasId = id !== undefined && isUuid(id);
    if (!id || !this.turnHasId) return;
    this.turnId = id;
    this.position = 0;
  }

  /** Older files have no ids, and a fork rewrites the times, so a turn is identified by the prompts that led to it. */
  private addMessage(role: Speaker, raw: string, at: unknown, stream: string): void {
    const text = raw.trim();
    const repeated = this.last?.role === role && this.last.text === text && this.last.stream !== stream;
    if (!text || repeated) return;
    this.last = { role, text, stream };
    if (role === 'user') this.draft.finishPendingCalls();
    if (role === 'user' && !this.turnHasId) {
      this.turnId = digest(this.rootId, this.turnId, text);
      this.position = 0;
    }
    const id = `${this.turnId || this.rootId}#${this.position++}`;
    this.draft.addMessage(role, text, { id, identity: [id, text], at });
  }
}
