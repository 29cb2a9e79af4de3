import { basename } from 'node:path/win32';
import { digest, isUuid } from '../digest';
import type { MessageMeta, TranscriptDraft } from '../draft';
import type { TranscriptFormat, FormatReader, TranscriptFile } from '../format';
import { type Fields, fieldsOf, isList, itemsOf, stringOf } from '../json';
import { applyChange, isChange, isWholeState } from './copilot-change-log';
import { pathOf, workspaceOrigin } from './copilot-paths';

/** The values of `modelState` for a reply that is pending or waits for the user. */
const UNFINISHED = new Set<unknown>([0, 4]);
/** The values of `isConfirmed.type` for a call that was denied or skipped. */
const NOT_RUN = new Set<unknown>([0, 5]);
/** The empty code fence left where an edit was, since the edit is stored as a separate part. */
const EMPTY_FENCE = /^(`{3,4})[\w+-]{0,20}\s{1,40}\1$/gm;

const isSession = (record: Fields) =>
  isList(record.requests) &&
  ('responderUsername' in record ||
    'sessionId' in record ||
    itemsOf(record.requests).some((request) => 'message' in request && 'response' in request));

export const copilot: TranscriptFormat = {
  source: 'copilot',
  label: 'Copilot Chat',
  recognises: (record) => isChange(record) || isSession(isWholeState(record) ? record.v : record),
  originIn: () => ({}),
  originFromMetadata: workspaceOrigin,
  createReader: (draft, file) => new CopilotReader(draft, file),
};

class CopilotReader implements FormatReader {
  private session: Fields = {};

  constructor(
    private readonly draft: TranscriptDraft,
    private readonly file: TranscriptFile,
  ) {}

  addRecord(record: Fields): void {
    if (isWholeState(record)) this.session = record.v;
    else if (isChange(record)) applyChange(this.session, record);
    else if (isSession(record)) this.session = record;
  }

  async end(): Promise<void> {
    const { draft, file, session } = this;
    const requests = itemsOf(session.requests);
    if (file.path) draft.cwd = (await workspaceOrigin(file.path))?.cwd;
    // Every export is called chat.json and has no session id.
    draft.id = stringOf(session.sessionId) ?? (isUuid(file.stem) ? file.stem : stringOf(requests[0]?.requestId));
    let previousId = '';
    for (const request of requests) {
      const prompt = stringOf(request.message) ?? stringOf(fieldsOf(request.message).text) ?? '';
      const id = stringOf(request.requestId) ?? digest(previousId, prompt);
      previousId = id;
      if (isForWaymark(request, prompt)) continue;
      const typed = !request.confirmation && request.isSystemInitiated !== true;
      if (typed) draft.say('user', prompt, { id, identity: [id, prompt], at: request.timestamp });
      const streaming = request === requests.at(-1) && isStreaming(request);
      if (!streaming) this.readReply(request, id);
      draft.replying = streaming;
    }
  }

  /** The text between two tool calls becomes one message. */
  private readReply({ response, timestamp, modelState }: Fields, requestId: string): void {
    const { draft } = this;
    const at = fieldsOf(modelState).completedAt ?? timestamp;
    let count = 0;
    let prose = '';
    const nextMeta = (content: string): MessageMeta => {
      const id = `${requestId}#${++count}`;
      return { id, identity: [id, content], at };
    };
    const flushProse = () => {
      if (prose.trim()) draft.say('assistant', prose.replace(EMPTY_FENCE, ''), nextMeta(prose));
      prose = '';
    };
    const edits: unknown[] = [];
    const addFinishedCall = (name: string, input: unknown, ok: boolean | undefined, callId = '') => {
      const meta = nextMeta(callId);
      draft.call(name, input, meta);
      draft.settle(meta.id, ok);
    };

    for (const part of itemsOf(response)) {
      if (part.kind === 'toolInvocationSerialized' && !part.subAgentInvocationId && !part.fromSubAgent) {
        flushProse();
        addFinishedCall(stringOf(part.toolId) ?? 'tool', argumentsOf(part), succeeded(part), stringOf(part.toolCallId));
      } else if (part.kind === 'textEditGroup' || part.kind === 'notebookEditGroup') edits.push(pathOf(part.uri));
      else prose += proseOf(part);
    }
    flushProse();
    if (edits.length > 0) addFinishedCall('edit', { paths: edits }, true);
  }
}

/** Turns addressed to `@waymark` are skipped, because the chat participant stores them itself. */
function isForWaymark({ agent }: Fields, prompt: string): boolean {
  return /^waymark(?:\.|$)/i.test(stringOf(fieldsOf(agent).id) ?? '') || /^\s*@waymark(?:\s|$)/i.test(prompt);
}

function isStreaming({ modelState, result, isCanceled }: Fields): boolean {
  return modelState ? UNFINISHED.has(fieldsOf(modelState).value) : !result && isCanceled === false;
}

function proseOf(part: Fields): string {
  if (part.kind === undefined) return stringOf(part.value) ?? '';
  if (part.kind === 'markdownContent' || part.kind === 'markdownVuln')
    return stringOf(fieldsOf(part.content).value) ?? '';
  if (part.kind !== 'inlineReference') return '';
  const target = fieldsOf(part.inlineReference);
  const name =
    stringOf(part.name) ?? stringOf(target.name) ?? basename(stringOf(target.path ?? fieldsOf(target.uri).path) ?? '');
  return name && `\`${name}\``;
}

function argumentsOf({ toolSpecificData, invocationMessage }: Fields): unknown {
  const data = fieldsOf(toolSpecificData);
  const line = fieldsOf(data.commandLine);
  if (data.kind === 'terminal') return { command: line.userEdited ?? line.toolEdited ?? line.original ?? data.command };
  return data.rawInput ?? { paths: Object.values(fieldsOf(fieldsOf(invocationMessage).uris)).map(pathOf) };
}

function succeeded({ isConfirmed, toolSpecificData, resultDetails }: Fields): boolean | undefined {
  if (isConfirmed === false || NOT_RUN.has(fieldsOf(isConfirmed).type)) return false;
  const { exitCode } = fieldsOf(fieldsOf(toolSpecificData).terminalCommandState);
  if (typeof exitCode === 'number') return exitCode === 0;
  const { isError } = fieldsOf(resultDetails);
  return typeof isError === 'boolean' ? !isError : undefined;
}
