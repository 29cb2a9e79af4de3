import { digest, isUuid } from '../../transcripts/digest';
import { type MessageMeta, type TranscriptDraft, UNSHOWN_PROMPT } from '../../transcripts/draft';
import type { TranscriptFormat, FormatReader, TranscriptFile } from '../../transcripts/format';
import { type JsonObject, asObject, isJsonObject, objectsIn, nonEmptyString, textsOf } from '../../transcripts/json';
import { stripInjected } from '../../transcripts/strip-injected';
import { isProgramPrompt } from '../../transcripts/voice';
import { commandName, headlessIn, isInterruption, senderOf, typedText } from './content';
import { decisionsIn, isRefusal } from './decisions';
import { unknownInClaudeCode } from './record-types';

const typeOf = (record: JsonObject) => nonEmptyString(record.type)?.toLowerCase();

/** The oldest version that was seen to record what hooks gave the model. 2.1.50 does not. */
const RECORDS_CONTEXT_SINCE = '2.1.358';

export const claudeCode: TranscriptFormat = {
  source: 'claude-code',
  label: 'Claude Code',
  recognises(record) {
    const type = typeOf(record);
    if (type === undefined || 'role' in record) return false;
    if (type === 'user' || type === 'assistant') return isJsonObject(record.message);
    return 'sessionId' in record || 'leafUuid' in record || type.startsWith('file-history-');
  },
  unknownType: unknownInClaudeCode,
  originIn: ({ cwd, isSidechain }) => (typeof cwd === 'string' && cwd && !isSidechain ? { cwd } : undefined),
  contextIn({ attachment }) {
    const { type, content } = asObject(attachment);
    return type === 'hook_additional_context' ? textsOf(content) : [];
  },
  omitsContext: ({ version }) =>
    typeof version === 'string' && version.localeCompare(RECORDS_CONTEXT_SINCE, 'en', { numeric: true }) < 0,
  createReader: (draft, file) => new ClaudeCodeReader(draft, file),
};

class ClaudeCodeReader implements FormatReader {
  /** Prompts typed while the agent was working, which it has not yet received. */
  private queue: string[] = [];
  /** Queued prompts that were delivered since the assistant last spoke, which a `user` record may repeat. */
  private readonly delivered = new Set<string>();
  /** Prompts that left the queue. An attachment may follow to say that a program sent one. */
  private leaving: { typed: string; at: unknown }[] = [];
  /** A slash command with no arguments. It starts a turn only if the assistant replies to it. */
  private command?: { name: string; meta: MessageMeta };
  /** The calls that have no result yet, by id. */
  private readonly calls = new Map<string, JsonObject>();
  private lastPromptId = '';
  private lastRecordId = '';
  private replyId: unknown;

  constructor(
    private readonly draft: TranscriptDraft,
    private readonly file: TranscriptFile,
  ) {
    // A resumed file may open with records that name the conversation they were copied from.
    if (isUuid(file.stem)) draft.id = file.stem;
  }

  addRecord(record: JsonObject, place: string): void {
    if (record.isSidechain === true) return;
    const { draft } = this;
    draft.id ??= nonEmptyString(record.sessionId);
    draft.cwd ??= nonEmptyString(record.cwd);
    draft.branch ??= nonEmptyString(record.gitBranch);
    const type = typeOf(record);
    if (type === 'user' || type === 'assistant') {
      const { message } = record;
      this.deliverQueued();
      if (!isJsonObject(message) || !('content' in message)) this.file.warnings.skipped(place, 'has no message');
      else if (type === 'user') this.readUser(record, message.content);
      else this.readAssistant(record, message);
    } else if (type === 'queue-operation') this.readQueueOperation(record);
    else if (type === 'attachment') this.readAttachment(record);
    else if (type === 'system' && record.subtype === 'compact_boundary') draft.markCompaction();
    else if (type === 'system' && record.subtype === 'turn_duration') draft.replying = false;
    else if (type === 'system' && record.subtype === 'local_command') this.command = undefined;
  }

  end(): Promise<void> {
    this.deliverQueued();
    return Promise.resolve();
  }

  private readUser(record: JsonObject, content: unknown): void {
    const { draft } = this;
    if (record.isCompactSummary === true) {
      draft.markCompaction();
      return;
    }
    const results = objectsIn(content).filter((block) => block.type === 'tool_result');
    for (const result of results) this.readResult(record, result);
    const sender = senderOf(record, content);
    if (sender === 'program' && results.length === 0) this.addProgramPrompt(record, content);
    if (sender !== 'person') return;

    if (isInterruption(content)) {
      draft.finishPendingCalls();
      draft.replying = false;
    }
    const typed = typedText(content);
    const name = typed ? '' : commandName(content);
    const id = nonEmptyString(record.uuid);
    this.command = name && id ? { name, meta: { id, identity: [id, name], at: record.timestamp } } : undefined;
    if (results.length === 0 && textsOf(content).length === 0) draft.hasTurns = true;
    if (!typed) return;
    if (this.queue.length > 0) this.queue = this.queue.filter((queued) => queued !== typed);
    if (this.delivered.size > 0 && this.delivered.delete(stripInjected(typed))) return;
    if (results.length === 0) draft.finishPendingCalls();
    const meta = this.metaOf(record, typed);
    if (draft.addMessage('user', typed, { ...meta, headless: headlessIn(record) })) this.lastPromptId = meta.id;
  }

  private addProgramPrompt(record: JsonObject, content: unknown): void {
    const typed = typedText(content);
    const text = stripInjected(typed) || UNSHOWN_PROMPT;
    this.draft.finishPendingCalls();
    this.command = undefined;
    const meta = this.metaOf(record, typed);
    this.draft.addSpans([{ voice: 'program', text }], meta);
  }

  private readResult(record: JsonObject, result: JsonObject): void {
    const { draft } = this;
    const id = nonEmptyString(result.tool_use_id) ?? '';
    const details = asObject(record.toolUseResult);
    const unfinished = details.interrupted === true || 'backgroundTaskId' in details;
    if (isRefusal(record, result)) draft.declineCall(id);
    else draft.finishCall(id, result.is_error === true ? false : unfinished ? undefined : true, result.content);
    draft.replying = true;

    const { name, input } = this.calls.get(id) ?? {};
    this.calls.delete(id);
    for (const [part, spans] of decisionsIn(record, result, name, input)) {
      const text = spans.at(-1)?.text;
      if (!text) continue;
      const { identity, at } = this.metaOf(record, text);
      draft.addSpans(spans, {
        id: `${id}#${part}`,
        identity: [...identity, id, part],
        at,
        headless: headlessIn(record),
      });
    }
  }

  private readAssistant(record: JsonObject, message: JsonObject): void {
    const { draft } = this;
    this.delivered.clear();
    // The calls of one reply are separate records, and their results may follow them all.
    if (message.id !== this.replyId) draft.finishPendingCalls();
    this.replyId = message.id;
    if (record.isApiErrorMessage === true || message.model === '<synthetic>') {
      draft.replying = false;
      return;
    }
    draft.hasTurns = true;
    if (this.command) draft.addSpans([{ voice: 'program', text: this.command.name }], this.command.meta);
    this.command = undefined;
    const text = textsOf(message.content).join('\n');
    const meta = this.metaOf(record, text);
    if (text) draft.addMessage('assistant', text, meta);
    if (message.stop_reason === 'tool_use') draft.replying = true;
    for (const { type, id, name, input } of objectsIn(message.content)) {
      if (type !== 'tool_use' || typeof id !== 'string' || typeof name !== 'string') continue;
      this.calls.set(id, { name, input });
      draft.addCall(name, input, { id, identity: [...meta.identity, id], at: meta.at });
    }
  }

  /** `dequeue` starts a turn, whose own record follows. `popAll` withdraws the queue. `remove` delivers a prompt mid-turn. */
  private readQueueOperation({ operation, content, timestamp }: JsonObject): void {
    if (operation === 'enqueue') this.queue.push(typedText(content));
    else if (operation === 'dequeue') this.queue.shift();
    else if (operation === 'popAll') this.queue = [];
    else if (operation === 'remove') {
      const index = content ? this.queue.indexOf(typedText(content)) : 0;
      if (index >= 0) this.leaving.push({ typed: this.queue.splice(index, 1)[0] ?? '', at: timestamp });
    }
  }

  private readAttachment({ attachment, timestamp }: JsonObject): void {
    const queued = asObject(attachment);
    if (queued.type !== 'queued_command') return;
    const { prompt, commandMode = 'prompt' } = queued;
    const typed = typedText(prompt);
    // A program's message in mid-turn is left out, since the turn is still the person's.
    if (commandMode === 'prompt' && senderOf(queued, prompt) === 'person') this.leaving.push({ typed, at: timestamp });
    else this.leaving = this.leaving.filter((left) => left.typed !== typed);
  }

  private deliverQueued(): void {
    for (const { typed, at } of this.leaving.splice(0)) this.addQueuedPrompt(typed, at);
  }

  /** Keyed by the turn that it interrupts, because a fork copies the attachment and not the queue's records. */
  private addQueuedPrompt(typed: string, at: unknown): void {
    if (isProgramPrompt({ role: 'user', text: typed })) return;
    const identity = [this.lastPromptId || (this.draft.id ?? ''), typed.trim()];
    if (this.draft.addMessage('user', typed, { id: digest(...identity), identity, at }))
      this.delivered.add(stripInjected(typed));
  }

  /** A resume rewrites the time and the session but keeps the uuid. An id that is no UUID may recur in other files. */
  private metaOf({ uuid, timestamp }: JsonObject, text: string): MessageMeta {
    const id = nonEmptyString(uuid) ?? digest(this.lastRecordId, nonEmptyString(timestamp) ?? '', text);
    this.lastRecordId = id;
    return { id, identity: isUuid(id) ? [id] : [id, text], at: timestamp };
  }
}
