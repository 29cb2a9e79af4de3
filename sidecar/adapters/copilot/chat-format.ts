import { basename } from 'node:path/win32';
import { digest, isUuid } from '../../transcripts/digest';
import type { MessageMeta, TranscriptDraft } from '../../transcripts/draft';
import type { TranscriptFormat, FormatReader, TranscriptFile } from '../../transcripts/format';
import { type JsonObject, asObject, isList, objectsIn, nonEmptyString } from '../../transcripts/json';
import type { Span } from '../../transcripts/voice';
import { applyChange, isChange, isWholeState } from './chat-change-log';
import { confirmationSpans, decisionsIn } from './chat-decisions';
import { pathOf, workspaceOrigin } from './chat-paths';

/** The values of `modelState` for a reply that is pending or waits for the user. */
const UNFINISHED = new Set<unknown>([0, 4]);
/** The values of `isConfirmed.type` for a call that was denied or skipped. */
const NOT_RUN = new Set<unknown>([0, 5]);
/** The empty code fence left where an edit was, since the edit is stored as a separate part. */
const EMPTY_FENCE = /^(`{3,4})[\w+-]{0,20}\s{1,40}\1$/gm;
/** The button that hands the Plan agent's latest reply over to be carried out. */
const PLAN_HANDOFF = /^(?:@agent )?Start implementation$/i;
/** A slash command or a prompt file that was given no words. */
const BARE_TEMPLATE = /^(?:@\S+ )?\/[\w:.-]+$|^Follow instructions in \[[^\]]+\.prompt\.md\]\(\S+\)\.?$/;

const isSession = (record: JsonObject) =>
  isList(record.requests) &&
  ('responderUsername' in record ||
    'sessionId' in record ||
    objectsIn(record.requests).some((request) => 'message' in request && 'response' in request));

export const copilot: TranscriptFormat = {
  source: 'copilot',
  label: 'Copilot Chat',
  recognises: (record) => isChange(record) || isSession(isWholeState(record) ? record.v : record),
  unknownType(record) {
    if (isWholeState(record) || isChange(record) || isSession(record)) return undefined;
    return typeof record.kind === 'number' ? `kind-${record.kind}` : '';
  },
  originIn: () => ({}),
  originFromMetadata: workspaceOrigin,
  createReader: (draft, file) => new CopilotReader(draft, file),
};

class CopilotReader implements FormatReader {
  private session: JsonObject = {};

  constructor(
    private readonly draft: TranscriptDraft,
    private readonly file: TranscriptFile,
  ) {}

  addRecord(record: JsonObject): void {
    if (isWholeState(record)) this.session = record.v;
    else if (isChange(record)) applyChange(this.session, record);
    else if (isSession(record)) this.session = record;
  }

  async end(): Promise<void> {
    const { draft, file, session } = this;
    const requests = objectsIn(session.requests);
    if (file.path) draft.cwd = (await workspaceOrigin(file.path))?.cwd;
    // Every export is called chat.json and has no session id.
    draft.id =
      nonEmptyString(session.sessionId) ?? (isUuid(file.stem) ? file.stem : nonEmptyString(requests[0]?.requestId));
    draft.hasTurns = !isList(session.requests);
    let previousId = '';
    for (const [index, request] of requests.entries()) {
      const prompt = nonEmptyString(request.message) ?? nonEmptyString(asObject(request.message).text) ?? '';
      const id = nonEmptyString(request.requestId) ?? digest(previousId, prompt);
      previousId = id;
      if (isForWaymark(request, prompt)) continue;
      draft.hasTurns = true;
      const spans = promptSpans(request, prompt, requests[index - 1]);
      draft.addSpans(spans, { id, identity: [id, prompt], at: request.timestamp });
      const streaming = request === requests.at(-1) && isStreaming(request);
      if (!streaming) this.readReply(request, id);
      draft.replying = streaming;
    }
  }

  /** The text between two tool calls becomes one message. */
  private readReply(request: JsonObject, requestId: string): void {
    const { response, timestamp, modelState } = request;
    const { draft } = this;
    const at = asObject(modelState).completedAt ?? timestamp;
    let count = 0;
    let decisions = 0;
    let prose = '';
    const nextMeta = (content: string): MessageMeta => {
      const id = `${requestId}#${++count}`;
      return { id, identity: [id, content], at };
    };
    const flushProse = () => {
      if (prose.trim()) draft.addMessage('assistant', prose.replace(EMPTY_FENCE, ''), nextMeta(prose));
      prose = '';
    };
    const edits: unknown[] = [];
    const addFinishedCall = (name: string, input: unknown, ok: boolean | 'declined' | undefined, callId = '') => {
      const meta = nextMeta(callId);
      draft.addCall(name, input, meta);
      if (ok === 'declined') draft.declineCall(meta.id);
      else draft.finishCall(meta.id, ok);
    };

    for (const part of objectsIn(response)) {
      if (part.kind === 'toolInvocationSerialized' && !part.subAgentInvocationId && !part.fromSubAgent) {
        flushProse();
        addFinishedCall(
          nonEmptyString(part.toolId) ?? 'tool',
          argumentsOf(part),
          outcomeOf(part),
          nonEmptyString(part.toolCallId),
        );
      } else if (part.kind === 'textEditGroup' || part.kind === 'notebookEditGroup') edits.push(pathOf(part.uri));
      else prose += proseOf(part);
      for (const spans of decisionsIn(part, request)) {
        // Numbered apart, since the other messages' keys depend on their count.
        const id = `${requestId}#decision-${++decisions}`;
        draft.addSpans(spans, { id, identity: [id], at });
      }
    }
    flushProse();
    if (edits.length > 0) addFinishedCall('edit', { paths: edits }, true);
  }
}

function promptSpans(request: JsonObject, prompt: string, previous: JsonObject | undefined): Span[] {
  if (request.confirmation) return confirmationSpans(request, previous);
  // The editor reports that a command has finished, and the person's turn goes on.
  if (request.isSystemInitiated === true) return [];
  if (BARE_TEMPLATE.test(prompt.trim())) return [{ voice: 'program', text: prompt }];
  if (!previous || !PLAN_HANDOFF.test(prompt.trim())) return [{ voice: 'own', text: prompt }];
  const parts = objectsIn(previous.response);
  const closing = parts.slice(parts.findLastIndex(({ kind }) => kind === 'toolInvocationSerialized') + 1);
  return [
    { voice: 'own', text: prompt },
    { voice: 'approved', text: closing.map(proseOf).join('') },
  ];
}

/** Turns addressed to `@waymark` are skipped, because the chat participant stores them itself. */
function isForWaymark({ agent }: JsonObject, prompt: string): boolean {
  return /^waymark(?:\.|$)/i.test(nonEmptyString(asObject(agent).id) ?? '') || /^\s*@waymark(?:\s|$)/i.test(prompt);
}

function isStreaming({ modelState, result, isCanceled }: JsonObject): boolean {
  return modelState ? UNFINISHED.has(asObject(modelState).value) : !result && isCanceled === false;
}

function proseOf(part: JsonObject): string {
  if (part.kind === undefined) return nonEmptyString(part.value) ?? '';
  if (part.kind === 'markdownContent' || part.kind === 'markdownVuln')
    return nonEmptyString(asObject(part.content).value) ?? '';
  if (part.kind !== 'inlineReference') return '';
  const target = asObject(part.inlineReference);
  const name =
    nonEmptyString(part.name) ??
    nonEmptyString(target.name) ??
    basename(nonEmptyString(target.path ?? asObject(target.uri).path) ?? '');
  return name && `\`${name}\``;
}

function argumentsOf({ toolSpecificData, invocationMessage }: JsonObject): unknown {
  const data = asObject(toolSpecificData);
  const line = asObject(data.commandLine);
  if (data.kind === 'terminal') return { command: line.userEdited ?? line.toolEdited ?? line.original ?? data.command };
  return data.rawInput ?? { paths: Object.values(asObject(asObject(invocationMessage).uris)).map(pathOf) };
}

function outcomeOf({ isConfirmed, toolSpecificData, resultDetails }: JsonObject): boolean | 'declined' | undefined {
  if (isConfirmed === false || NOT_RUN.has(asObject(isConfirmed).type)) return 'declined';
  const { exitCode } = asObject(asObject(toolSpecificData).terminalCommandState);
  if (typeof exitCode === 'number') return exitCode === 0;
  const { isError } = asObject(resultDetails);
  return typeof isError === 'boolean' ? !isError : undefined;
}
