/**
 * A session is `{ info }`, and each of its messages `{ info, parts }`. `database.ts` gives them as records in turn, and
 * `opencode export` writes the session with a list of `messages`.
 */
import { isApproval } from '../../transcripts/answers';
import { digest } from '../../transcripts/digest';
import { type MessageMeta, type TranscriptDraft, UNSHOWN_PROMPT } from '../../transcripts/draft';
import type { FormatReader, TranscriptFormat } from '../../transcripts/format';
import { type JsonObject, asObject, isList, nonEmptyString, objectsIn, textsOf } from '../../transcripts/json';
import { isoTime } from '../../transcripts/time';
import { customCommands, type Templates } from './commands';
import { decisionsIn, isRefusal, planAfter } from './decisions';
import { isScripted, promptSpans } from './prompts';

/** The reasons for a step's end after which OpenCode asks the model again. */
const GOES_ON = new Set<unknown>(['tool-calls', 'unknown']);

const isSession = ({ info }: JsonObject) => 'directory' in asObject(info) && 'id' in asObject(info);
const isMessage = ({ info, parts }: JsonObject) => isList(parts) && 'role' in asObject(info);

export const opencode: TranscriptFormat = {
  source: 'opencode',
  label: 'OpenCode',
  recognises: (record) => isSession(record) || isMessage(record),
  unknownType: (record) => (isSession(record) || isMessage(record) ? undefined : (nonEmptyString(record.type) ?? '')),
  originIn: ({ info }) => ({ cwd: nonEmptyString(asObject(info).directory) }),
  contextIn: (record) =>
    [record, ...objectsIn(record.messages)]
      .flatMap(({ parts }) => objectsIn(parts))
      .flatMap(({ synthetic, text, state }) => textsOf(synthetic ? text : asObject(state).output)),
  createReader: (draft, { path }) => new OpenCodeReader(draft, path),
};

/** A fork gives every message a new id and keeps its time, so identities are made of times and content. */
class OpenCodeReader implements FormatReader {
  private scripted = false;
  private templates: Templates = [];
  /** Identifies the turn that is being read. */
  private turn = '';
  private lastPrompt?: string;
  /** True after a compaction at which OpenCode sends the last prompt again. */
  private replaying = false;
  /** The plan agent's last reply, while it waits for the person's word. */
  private proposed?: string;
  private planFile?: string;

  constructor(
    private readonly draft: TranscriptDraft,
    private readonly path?: string,
  ) {}

  addRecord(record: JsonObject): void {
    const { draft } = this;
    if (isSession(record)) {
      const session = asObject(record.info);
      draft.id ??= nonEmptyString(session.id);
      draft.cwd ??= nonEmptyString(session.directory);
      draft.subagent ||= nonEmptyString(session.parentID) !== undefined;
      this.scripted = isScripted(session);
      if (this.path) this.templates = customCommands(this.path, draft.cwd);
    }
    for (const message of [record, ...objectsIn(record.messages)].filter(isMessage)) {
      const [info, parts] = [asObject(message.info), objectsIn(message.parts)];
      const role = nonEmptyString(info.role)?.toLowerCase();
      if (role === 'user') this.addPrompt(info, parts);
      else if (role === 'assistant') this.addStep(info, parts);
    }
  }

  private addPrompt(info: JsonObject, parts: JsonObject[]): void {
    const { draft, proposed, replaying } = this;
    const compaction = parts.find(({ type }) => type === 'compaction');
    this.replaying = compaction?.overflow === true;
    // A message is stored a moment before its parts.
    if (compaction || parts.length === 0) return;
    const spans = promptSpans(parts, this.scripted, this.templates);
    const text = spans.map((span) => span.text).join('\n');
    if (text === '' ? draft.replying || parts.every(isAside) : replaying && spans[0]?.text === this.lastPrompt) return;

    const { created } = asObject(info.time);
    this.turn = digest(isoTime(created) ?? '', nonEmptyString(parts[0]?.text) ?? '');
    [this.lastPrompt, this.proposed] = [spans[0]?.text, undefined];
    const id = nonEmptyString(info.id) ?? this.turn;
    const meta: MessageMeta = { id, identity: [this.turn], at: created, headless: this.scripted ? 'cli' : undefined };
    draft.addSpans(text === '' ? [{ voice: 'program', text: UNSHOWN_PROMPT }] : spans, meta);
    if (proposed && info.agent !== 'plan' && isApproval(text))
      draft.addSpans([{ voice: 'approved', text: proposed }], {
        ...meta,
        id: `${id}#plan`,
        identity: [this.turn, 'plan'],
      });
  }

  /** An assistant message is one request to the model, with the calls that it made. */
  private addStep(info: JsonObject, parts: JsonObject[]): void {
    const { draft } = this;
    const { created, completed } = asObject(info.time);
    draft.finishPendingCalls();
    if (info.summary === true) {
      if (completed && !info.error) draft.markCompaction();
      return;
    }
    let stopped = false;
    for (const [index, part] of parts.entries()) {
      const identity = [this.turn, isoTime(created) ?? '', String(index)];
      const meta = { id: nonEmptyString(part.id) ?? digest(...identity), identity, at: created };
      const text = part.type === 'text' && !part.synthetic && !part.ignored && nonEmptyString(part.text);
      if (text && (completed || asObject(part.time).end)) {
        draft.addMessage('assistant', text, meta);
        this.proposed = info.agent === 'plan' && !info.error ? text : undefined;
      } else if (part.type === 'tool') stopped = this.addCall(part, meta) || stopped;
    }
    draft.hasTurns ||= completed !== undefined && !info.error;
    draft.replying = !completed || (GOES_ON.has(info.finish) && !info.error && !stopped);
  }

  /** Returns whether the person refused the call with no comment, which ends the reply. */
  private addCall(part: JsonObject, meta: MessageMeta): boolean {
    const { draft } = this;
    const [tool, state] = [nonEmptyString(part.tool) ?? 'tool', asObject(part.state)];
    const { status, input, output, error } = state;
    if (status === 'pending') return false;
    draft.addCall(tool, input, meta);
    const { exit = 0, interrupted } = asObject(state.metadata);
    if (isRefusal(state)) draft.declineCall(meta.id);
    else if (interrupted) draft.finishCall(meta.id);
    else if (status !== 'running') draft.finishCall(meta.id, status === 'completed' && exit === 0, output ?? error);

    this.planFile = planAfter(tool, state, this.planFile);
    const headless = this.scripted ? 'cli' : undefined;
    const said = decisionsIn(tool, state, this.planFile).filter(([name, spans]) =>
      draft.addSpans(spans, { ...meta, id: `${meta.id}#${name}`, identity: [...meta.identity, name], headless }),
    );
    return isRefusal(state) && said.length === 0;
  }
}

/** A part that starts no turn: a plugin's notice, our own block, or the nudge to go on after a compaction. */
function isAside({ ignored, metadata }: JsonObject): boolean {
  return Boolean(ignored) || ['waymark', 'compaction_continue'].some((mark) => mark in asObject(metadata));
}
