/** Reads `events.jsonl`, which Copilot's runtime writes for Copilot CLI, for VS Code's Copilot harness and for its SDK. */
import { basename, dirname } from 'node:path';
import { digest, isUuid } from '../../transcripts/digest';
import { type MessageMeta, type TranscriptDraft, UNSHOWN_PROMPT } from '../../transcripts/draft';
import type { FormatReader, TranscriptFile, TranscriptFormat, TranscriptOrigin } from '../../transcripts/format';
import { asObject, isJsonObject, type JsonObject, nonEmptyString, objectsIn, textsOf } from '../../transcripts/json';
import { stripInjected } from '../../transcripts/strip-injected';
import type { Headless } from '../../transcripts/voices/headless';
import { typeOf, words } from '../record-types';
import { exitCodeOf, headlessIn, isBareCommand, isEditorsSession, resultText, senderOf } from './runtime-content';
import { RuntimeDecisions } from './runtime-decisions';

/** A type is `family.event`. Each release adds events, so only a new family counts as unknown. */
const FAMILIES = words(`
  abort assistant external_tool hook human_response mcp model permission session skill subagent system tool
  tool_search user`);

const isKnown = (record: JsonObject) => FAMILIES.has(typeOf(record).toLowerCase().split('.')[0] ?? '');

export const copilotRuntime: TranscriptFormat = {
  source: 'copilot',
  label: 'Copilot CLI',
  recognises: (record) => isJsonObject(record.data) && typeOf(record).includes('.') && isKnown(record),
  unknownType: (record) => (isKnown(record) ? undefined : typeOf(record)),
  originIn(record) {
    const { context } = asObject(record.data);
    if (!/^session\.(?:start|resume)$/.test(typeOf(record)) || !isJsonObject(context)) return undefined;
    return originOf(context);
  },
  contextIn,
  createReader: (draft, file) => new RuntimeReader(draft, file),
};

/** What a start hook gave is recorded only as its result, in the form that the runtime accepted. */
function contextIn({ type, data }: JsonObject): string[] {
  const { transformedContent, result, hookType, output } = asObject(data);
  if (type === 'hook.end') return hookType === 'sessionStart' ? textsOf(asObject(output).additionalContext) : [];
  return textsOf(type === 'user.message' ? transformedContent : asObject(result).content);
}

function originOf({ cwd, repository, repositoryHost = 'github.com', hostType }: JsonObject): TranscriptOrigin {
  if (typeof repository !== 'string' || typeof repositoryHost !== 'string') return { cwd: nonEmptyString(cwd) };
  const path = hostType === 'ado' ? repository.replace(/[^/]+$/, '_git/$&') : repository;
  return { cwd: nonEmptyString(cwd), remote: `https://${repositoryHost}/${path}` };
}

interface ToolRequest {
  name: string;
  input: unknown;
  meta: MessageMeta;
}

class RuntimeReader implements FormatReader {
  private readonly decisions = new RuntimeDecisions();
  /** The calls that have no result yet, by id. */
  private readonly calls = new Map<string, ToolRequest>();
  /** Commands that went on in the background, by the id of their shell. */
  private readonly running = new Map<string, ToolRequest>();
  /** A prompt waits here for the system message, which follows it and says whether a script started the run. */
  private prompt?: { text: string; meta: MessageMeta };
  private headless?: Headless;
  private lastRecordId = '';

  constructor(
    private readonly draft: TranscriptDraft,
    private readonly file: TranscriptFile,
  ) {}

  addRecord(record: JsonObject, place: string): void {
    const { draft } = this;
    const type = typeOf(record).toLowerCase();
    const data = asObject(record.data);
    if (record.agentId || data.parentToolCallId) return;
    if (type === 'system.message') this.readSystemMessage(data);
    if (/^(?:user|assistant|system)\.message$/.test(type)) this.addPrompt();

    if (type === 'session.start' || type === 'session.resume') this.readStart(data);
    else if (type === 'user.message' || type === 'assistant.message') {
      if (!isJsonObject(record.data)) this.file.warnings.skipped(place, 'has no message');
      else if (type === 'user.message') this.readPrompt(record, data);
      else this.readReply(record, data);
    } else if (type === 'tool.execution_complete') this.readResult(data);
    else if (type === 'human_response.recorded') this.decisions.noteResponse(data);
    else if (type === 'permission.completed') this.readPermission(record, data);
    else if (type === 'session.task_complete') this.readSummary(record, data);
    else if (type === 'session.context_cleared' || (type === 'session.compaction_complete' && data.success === true))
      draft.markCompaction();
    else if (type === 'abort' || type === 'session.error' || type === 'session.shutdown') this.endTurn();
  }

  end(): Promise<void> {
    const { draft, file } = this;
    this.addPrompt();
    // Every file has the same name, so one whose first line is damaged goes by its folder's.
    if (file.path && file.stem === 'events') draft.id ??= basename(dirname(file.path));
    return Promise.resolve();
  }

  private readStart({ sessionId, context, detachedFromSpawningParentSessionId: parent }: JsonObject): void {
    const { draft } = this;
    const { cwd, remote } = originOf(asObject(context));
    draft.id ??= nonEmptyString(sessionId);
    if (parent) draft.subagent = true;
    if (draft.cwd === undefined) {
      draft.cwd = cwd;
      draft.remote = remote;
      draft.branch = nonEmptyString(asObject(context).branch);
    }
    this.endTurn();
  }

  private readSystemMessage(data: JsonObject): void {
    this.headless = headlessIn(data);
    this.decisions.inEditor = isEditorsSession(data);
  }

  private readPrompt(record: JsonObject, data: JsonObject): void {
    const { draft } = this;
    const sender = senderOf(data);
    const isMidTurn = data.delivery === 'steering';
    // A program's message in mid-turn is left out, since the turn is still the person's.
    if (sender === 'runtime' || (sender === 'program' && isMidTurn)) return;
    if (!('content' in data)) draft.hasTurns = true;
    if (!isMidTurn) draft.finishPendingCalls();
    const text = textsOf(data.content).join('\n');
    const meta = this.metaOf(record, text);
    if (sender === 'person' && !isBareCommand(text)) this.prompt = { text, meta };
    else draft.addSpans([{ voice: 'program', text: stripInjected(text) || UNSHOWN_PROMPT }], meta);
  }

  private addPrompt(): void {
    const { prompt, headless } = this;
    if (prompt) this.draft.addMessage('user', prompt.text, { ...prompt.meta, headless });
    this.prompt = undefined;
  }

  private readReply(record: JsonObject, { content, toolRequests }: JsonObject): void {
    const { draft } = this;
    draft.hasTurns = true;
    const text = textsOf(content).join('\n');
    const { identity, ...meta } = this.metaOf(record, text);
    draft.addMessage('assistant', text, { ...meta, identity });
    for (const { toolCallId: id, name, arguments: input } of objectsIn(toolRequests)) {
      if (typeof id !== 'string' || typeof name !== 'string') continue;
      const call = { name, input, meta: { id, identity: [...identity, id], at: meta.at } };
      this.calls.set(id, call);
      draft.addCall(name, input, call.meta);
    }
  }

  private readResult(data: JsonObject): void {
    const { draft } = this;
    const id = nonEmptyString(data.toolCallId) ?? '';
    const call = this.calls.get(id);
    if (!call) return;
    this.calls.delete(id);
    const output = resultText(data);
    const exitCode = exitCodeOf(data, output);
    this.followBackgroundCommand(call, output, exitCode);
    // A command that ran counts as a success in the file, whatever its status.
    const isCommand = draft.pendingCall(id)?.command !== undefined;
    const ok = data.success === false ? false : !isCommand || (exitCode === undefined ? undefined : exitCode === 0);
    draft.finishCall(id, ok, output);

    const { identity, at } = call.meta;
    for (const [part, spans] of this.decisions.inResult(call.name, call.input, data))
      draft.addSpans(spans, { id: `${id}#${part}`, identity: [...identity, part], at, headless: this.headless });
  }

  /** A slow command's call returns while it still runs. The later call that reads its end is kept as that command. */
  private followBackgroundCommand(call: ToolRequest, output: string, exitCode?: number): void {
    const { shellId, command } = asObject(call.input);
    const started = /<command [^<>]*?shellId: ([\w-]+)[^<>]*>\s*$/.exec(output.slice(-1000))?.[1];
    if (command && started && exitCode === undefined) this.running.set(started, call);
    if (command || typeof shellId !== 'string' || exitCode === undefined) return;
    const ended = this.running.get(shellId);
    if (ended) this.draft.addCall(ended.name, ended.input, call.meta);
    this.running.delete(shellId);
  }

  private readPermission(record: JsonObject, { toolCallId: id, result, decisionSource }: JsonObject): void {
    const { kind, feedback } = asObject(result);
    if (kind !== 'denied-interactively-by-user' || typeof id !== 'string') return;
    if (decisionSource !== undefined && decisionSource !== 'human_response') return;
    this.draft.declineCall(id);
    const text = textsOf(feedback).join('\n');
    this.draft.addMessage('user', text, { ...this.metaOf(record, text), headless: this.headless });
  }

  /** In autopilot, the summary takes the place of a last reply. */
  private readSummary(record: JsonObject, { summary, success }: JsonObject): void {
    const text = success === false ? '' : textsOf(summary).join('\n');
    this.draft.addMessage('assistant', text, this.metaOf(record, text));
  }

  private endTurn(): void {
    this.addPrompt();
    this.draft.finishPendingCalls();
    this.draft.replying = false;
  }

  /** A fork keeps each event's id. An id that is no UUID may recur in other files. */
  private metaOf({ id: given, timestamp }: JsonObject, text: string): MessageMeta {
    const id = nonEmptyString(given) ?? digest(this.lastRecordId, nonEmptyString(timestamp) ?? '', text);
    this.lastRecordId = id;
    return { id, identity: isUuid(id) ? [id] : [id, text], at: timestamp };
  }
}
