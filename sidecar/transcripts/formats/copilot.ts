import { basename } from 'node:path/win32';
import { digest, isUuid } from '../digest';
import type { MessageMeta, TranscriptDraft } from '../draft';
import type { TranscriptFormat, FormatReader, TranscriptFile } from '../format';
import { type JsonObject, asObject, isList, objectsIn, nonEmptyString } from '../json';
import { applyChange, isChange, isWholeState } from './copilot-change-log';
import { pathOf, workspaceOrigin } from './copilot-paths';

/** The values of `modelState` for a reply that is pending or waits for the user. */
const UNFINISHED = new Set<unknown>([0, 4]);
/** The values of `isConfirmed.type` for a call that was denied or skipped. */
const NOT_RUN = new Set<unknown>([0, 5]);
/** The empty code fence left where an edit was, since the edit is stored as a separate part. */
const EMPTY_FENCE = /^(`{3,4})[\w+-]{0,20}\s{1,40}\1$/gm;

const isSession = (record: JsonObject) =>
  isList(record.requests) &&
  ('responderUsername' in record ||
    'sessionId' in record ||
    objectsIn(record.requests).some((request) => 'message' in request && 'response' in request));

export const copilot: TranscriptFormat = {
  source: 'copilot',
  label: 'Copilot Chat',
  recognises: (record) => isChange(record) || isSession(isWholeState(record) ? record.v : record),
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
    let previousId = '';
    for (const request of requests) {
      const prompt = nonEmptyString(request.message) ?? nonEmptyString(asObject(request.message).text) ?? '';
      const id = nonEmptyString(request.requestId) ?? digest(previousId, prompt);
      previousId = id;
      if (isForWaymark(request, prompt)) continue;
      const typed = !request.confirmation && request.isSystemInitiated !== true;
      if (typed) draft.addMessage('user', prompt, { id, identity: [id, prompt], at: request.timestamp });
      const streaming = request === requests.at(-1) && isStreaming(request);
      if (!streaming) this.readReply(request, id);
      draft.replying = streaming;
    }
  }

  /** The text between two tool calls becomes one message. */
  private readReply({ response, timestamp, modelState }: JsonObject, requestId: string): void {
    const { draft } = this;
    const at = asObject(modelState).completedAt ?? timestamp;
    let count = 0;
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
    const addFinishedCall = (name: string, input: unknown, ok: boolean | undefined, callId = '') => {
      const meta = nextMeta(callId);
      draft.addCall(name, input, meta);
      draft.finishCall(meta.id, ok);
    };

    for (const part of objectsIn(response)) {
      if (part.kind === 'toolInvocationSerialized' && !part.subAgentInvocationId && !part.fromSubAgent) {
        flushProse();
        addFinishedCall(
          nonEmptyString(part.toolId) ?? 'tool',
          argumentsOf(part),
          succeeded(part),
          nonEmptyString(part.toolCallId),
        );
      } else if (part.kind === 'textEditGroup' || part.kind === 'notebookEditGroup') edits.push(pathOf(part.uri));
      else prose += proseOf(part);
    }
    flushProse();
    if (edits.length > 0) addFinishedCall('edit', { paths: edits }, true);
  }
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

function succeeded({ isConfirmed, toolSpecificData, resultDetails }: JsonObject): boolean | undefined {
  if (isConfirmed === false || NOT_RUN.has(asObject(isConfirmed).type)) return false;
  const { exitCode } = asObject(asObject(toolSpecificData).terminalCommandState);
  if (typeof exitCode === 'number') return exitCode === 0;
  const { isError } = asObject(resultDetails);
  return typeof isError === 'boolean' ? !isError : undefined;
}
