import { digest, isUuid } from '../digest';
import { type TranscriptDraft, withoutLogin } from '../draft';
import type { Format, Origin, Reader } from '../format';
import { type Fields, fieldsOf, isFields, parseJson, stringOf, textsOf } from '../json';
import { answeredQuestions, outcomeOf, typedWords } from './codex-words';

const ENVELOPES = new Set<unknown>(['session_meta', 'turn_context', 'response_item', 'event_msg', 'compacted']);

/** The earliest files have no envelopes: a header with no type, and then bare response items. */
const isBareHeader = (record: Fields) =>
  'id' in record && 'instructions' in record && 'timestamp' in record && !('type' in record || 'role' in record);

export const codex: Format = {
  source: 'codex',
  label: 'Codex',
  recognises: (record) =>
    (ENVELOPES.has(record.type) && isFields(record.payload)) || isBareHeader(record) || record.record_type === 'state',
  originIn,
  open: (draft) => new CodexReader(draft),
};

function originIn(record: Fields): Origin | undefined {
  const item = isFields(record.payload) ? record.payload : record;
  const context =
    item.role === 'user' ? textsOf(item.content).find((text) => text.startsWith('<environment_context>')) : '';
  const cwd = stringOf(item.cwd) ?? /(?:<cwd>|Current working directory: )([^<\n]+)/.exec(context ?? '')?.[1];
  if (!cwd) return undefined;
  const remote = stringOf(fieldsOf(item.git).repository_url);
  return { cwd, ...(remote && { remote: withoutLogin(remote) }) };
}

type Speaker = 'user' | 'assistant';

/**
 * Codex writes most messages twice: as an event, which is what the person saw, and as a response item, which is what the
 * model saw and may be injected. Words come from events, and from response items only in a file that has no events.
 */
class CodexReader implements Reader {
  private hasEvents = false;
  /** A prompt from a response item, held until it is clear that no event repeats it. */
  private heldPrompt?: { words: string; at: unknown };
  private last?: { role: Speaker; text: string; stream: string };
  /** The conversation that this one descends from, or itself. A fork that replays its parent gets the parent's keys. */
  private root = '';
  private turn = '';
  private turnHasId = false;
  private position = 0;
  private startedAt: unknown;
  /** The calls that started each process still running, and the arguments of calls whose output needs them. */
  private readonly processes = new Map<string, string>();
  private readonly followUps = new Map<string, Fields>();

  constructor(private readonly draft: TranscriptDraft) {}

  take(record: Fields): void {
    const { type, timestamp = this.startedAt } = record;
    const payload = fieldsOf(record.payload);
    this.draft.cwd ??= originIn(record)?.cwd;
    if (type === 'session_meta') this.takeHeader(payload);
    else if (type === 'event_msg') this.takeEvent(payload, timestamp);
    else if (type === 'response_item') this.takeItem(payload, timestamp);
    else if (type === 'compacted') this.draft.markCompaction();
    else if (isBareHeader(record)) this.takeHeader(record);
    else if (!('payload' in record)) this.takeItem(record, timestamp);
  }

  end(): Promise<void> {
    this.releasePrompt();
    return Promise.resolve();
  }

  private takeHeader(header: Fields): void {
    const { draft } = this;
    const id = stringOf(header.id);
    if (this.position === 0 && this.turn === '') this.root = stringOf(header.forked_from_id) ?? id ?? '';
    if (draft.id !== undefined) return;
    const git = fieldsOf(header.git);
    draft.id = id;
    draft.branch = stringOf(git.branch);
    draft.remote = stringOf(git.repository_url);
    draft.subagent = 'subagent' in fieldsOf(header.source) || header.thread_source === 'subagent';
    this.startedAt = header.timestamp;
  }

  private takeEvent(event: Fields, at: unknown): void {
    const { draft } = this;
    const item = event.type === 'item_completed' ? fieldsOf(event.item) : event;
    const callId = stringOf(item.call_id ?? item.id) ?? '';
    switch (item.type) {
      case 'task_started':
      case 'turn_started':
        this.startTurn(stringOf(item.turn_id));
        break;
      case 'user_message':
      case 'UserMessage':
        this.hasEvents = true;
        this.heldPrompt = undefined;
        if ((item.kind ?? 'plain') === 'plain')
          this.say('user', typedWords(item.message ?? item.content), at, item.type);
        break;
      case 'agent_message':
      case 'AgentMessage':
        this.hasEvents = true;
        this.releasePrompt();
        this.say('assistant', textsOf(item.message ?? item.content).join('\n'), at, item.type);
        if (item.phase === 'commentary') draft.replying = true;
        break;
      case 'exec_command_end':
      case 'CommandExecution':
        if (typeof item.exit_code === 'number') draft.settle(callId, item.exit_code === 0);
        break;
      case 'patch_apply_end':
      case 'FileChange':
      case 'McpToolCall':
        draft.settle(callId, item.success === true || item.status === 'completed');
        break;
      case 'task_complete':
      case 'turn_complete':
      case 'turn_aborted':
        draft.moveOn();
        draft.replying = false;
    }
  }

  private takeItem(item: Fields, at: unknown): void {
    const { type, role, content } = item;
    if (type === 'function_call_output' || type === 'custom_tool_call_output') this.takeOutput(item, at);
    else if (type === 'function_call' || type === 'custom_tool_call' || type === 'local_shell_call')
      this.takeCall(item, at);
    else if (type === 'message' && !this.hasEvents && (role === 'user' || role === 'assistant')) {
      const words = role === 'user' ? typedWords(content) : textsOf(content).join('\n');
      if (role === 'user') this.heldPrompt = words ? { words, at } : this.heldPrompt;
      else {
        this.releasePrompt();
        this.say(role, words, at, 'item');
      }
    }
  }

  private takeCall(item: Fields, at: unknown): void {
    this.releasePrompt();
    const id = stringOf(item.call_id ?? item.id);
    if (!id) return;
    const tool = stringOf(item.name) ?? 'shell';
    const namespace = stringOf(item.namespace)?.replace(/_+$/, '');
    const input = item.arguments ?? item.input ?? item.action;
    this.last = undefined;
    this.draft.call(namespace?.startsWith('mcp') ? `${namespace}__${tool}` : tool, input, {
      id,
      identity: [this.turn, id],
      at,
    });
    if (tool === 'write_stdin' || tool === 'request_user_input')
      this.followUps.set(id, fieldsOf(parseJson(stringOf(input) ?? '')));
  }

  /** A long command's exit status comes later, in an event or in the output of a call that polls it. */
  private takeOutput({ call_id: callId, output }: Fields, at: unknown): void {
    const id = stringOf(callId) ?? '';
    const followUp = this.followUps.get(id);
    this.followUps.delete(id);
    if (!followUp && !this.draft.awaiting(id)) return;
    const { ok, runningProcess } = outcomeOf(output);
    if (runningProcess && !followUp) {
      this.processes.set(runningProcess, id);
      return;
    }
    const polled = typeof followUp?.session_id === 'number' && this.processes.get(String(followUp.session_id));
    if (polled && ok !== undefined) this.draft.settle(polled, ok);
    this.draft.settle(id, ok);
    for (const { question, answer } of followUp ? answeredQuestions(followUp, output) : []) {
      this.say('assistant', question, at, 'question');
      this.say('user', answer, at, 'question');
    }
  }

  private releasePrompt(): void {
    const held = this.heldPrompt;
    this.heldPrompt = undefined;
    if (held) this.say('user', held.words, held.at, 'item');
  }

  private startTurn(id: string | undefined): void {
    this.turnHasId = id !== undefined && isUuid(id);
    if (!id || !this.turnHasId) return;
    this.turn = id;
    this.position = 0;
  }

  /** Older files have no ids, and a fork rewrites the times, so a turn is known by the prompts that led to it. */
  private say(role: Speaker, raw: string, at: unknown, stream: string): void {
    const text = raw.trim();
    const repeated = this.last?.role === role && this.last.text === text && this.last.stream !== stream;
    if (!text || repeated) return;
    this.last = { role, text, stream };
    if (role === 'user') this.draft.moveOn();
    if (role === 'user' && !this.turnHasId) {
      this.turn = digest(this.root, this.turn, text);
      this.position = 0;
    }
    const id = `${this.turn || this.root}#${this.position++}`;
    this.draft.say(role, text, { id, identity: [id, text], at });
  }
}
