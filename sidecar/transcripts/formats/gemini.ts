import { basename, dirname, join, resolve } from 'node:path';
import { digest, isUuid } from '../digest';
import type { TranscriptDraft } from '../draft';
import type { TranscriptFormat, TranscriptOrigin, FormatReader, TranscriptFile } from '../format';
import { type JsonObject, asObject, isJsonObject, objectsIn, nonEmptyString, textsOf } from '../json';
import { readMetadataJson, readMetadataText } from '../metadata-files';

const HARNESS_TEXT = /^\s*(?:\[Function (?:Response|Call): |System: Please continue\.)/;
const COMPACTION_SUMMARY = /^\s*(?:<scratchpad>|<state_snapshot>)/;
const REFERENCED_FILES = /\n?--- Content from referenced files ---/;
const FINISHED = new Set<unknown>(['success', 'error', 'cancelled']);

const typeOf = (record: JsonObject) => nonEmptyString(record.type)?.toLowerCase();
const isMessage = (record: JsonObject) =>
  (typeOf(record) === 'user' || typeOf(record) === 'gemini') &&
  'id' in record &&
  'content' in record &&
  !('role' in record);

export const gemini: TranscriptFormat = {
  source: 'gemini',
  label: 'Gemini CLI',
  recognises: (record) =>
    ('sessionId' in record && 'projectHash' in record) ||
    isJsonObject(record.$set) ||
    isMessage(record) ||
    objectsIn(record.messages).some(isMessage),
  originIn: ({ projectHash }) => (typeof projectHash === 'string' ? { cwdHash: projectHash } : {}),
  originFromMetadata: projectOrigin,
  createReader: (draft, file) => new GeminiReader(draft, file),
};

/** Chats are in `tmp/<project>/chats`. `<project>` is a hash, or a name that `.project_root` or `projects.json` maps to a folder. */
async function projectOrigin(transcript: string): Promise<TranscriptOrigin | undefined> {
  const chats = dirname(resolve(transcript));
  if (basename(chats) !== 'chats') return undefined;
  const project = dirname(chats);
  const name = basename(project);
  const root = await readMetadataText(join(project, '.project_root'));
  if (root) return { cwd: root };
  if (/^[\da-f]{64}$/.test(name)) return { cwdHash: name };
  const { projects } = await readMetadataJson(join(project, '..', '..', 'projects.json'));
  const [cwd] = Object.entries(asObject(projects)).find(([, short]) => short === name) ?? [];
  return cwd ? { cwd } : undefined;
}

interface ParsedMessage {
  role: 'user' | 'assistant';
  text: string;
  at: unknown;
  calls: { id?: string; name: string; args: unknown; finished: boolean; ok: boolean; output: string[] }[];
}

/**
 * A message is written again each time it changes, and the last form wins. Removals, rewinds and patches are ignored:
 * they only trim what the model is sent, and would remove prompts that the user really typed.
 */
class GeminiReader implements FormatReader {
  private readonly messages = new Map<string, ParsedMessage>();

  constructor(
    private readonly draft: TranscriptDraft,
    private readonly file: TranscriptFile,
  ) {}

  addRecord(record: JsonObject): void {
    const header = isJsonObject(record.$set) ? record.$set : record;
    this.draft.id ??= nonEmptyString(header.sessionId);
    if (header.kind === 'subagent') this.draft.subagent = true;
    for (const message of [record, ...objectsIn(header.messages)].filter(isMessage)) {
      const parsed = parseMessage(message);
      this.messages.set(nonEmptyString(message.id) ?? digest(String(this.messages.size), parsed.text), parsed);
    }
  }

  async end(): Promise<void> {
    const { draft, file } = this;
    if (file.path) draft.cwd = (await projectOrigin(file.path))?.cwd;
    let afterSummary = false;
    for (const [id, { role, text, at, calls }] of this.messages) {
      const acknowledgesSummary = afterSummary && role === 'assistant' && text.startsWith('Got it.');
      afterSummary = COMPACTION_SUMMARY.test(text);
      if (afterSummary) draft.markCompaction();
      if (afterSummary || acknowledgesSummary) continue;
      draft.finishPendingCalls();
      const identity = isUuid(id) ? [id] : [draft.id ?? file.stem, id];
      draft.addMessage(role, text, { id, identity, at });
      calls.forEach(({ id: given, name, args, finished, ok, output }, index) => {
        const callId = given ?? `${id}#${index + 1}`;
        draft.addCall(name, args, { id: callId, identity: [...identity, callId], at });
        if (finished) draft.finishCall(callId, ok, output);
      });
    }
  }
}

function parseMessage(message: JsonObject): ParsedMessage {
  const role = typeOf(message) === 'user' ? 'user' : 'assistant';
  const calls = objectsIn(message.toolCalls).map(({ id, name, args, status, result }) => ({
    id: nonEmptyString(id),
    name: nonEmptyString(name) ?? 'tool',
    args,
    finished: FINISHED.has(status),
    ok: status === 'success' && !(name === 'run_shell_command' && outputsOf(result).some(exitedNonZero)),
    output: name === 'run_shell_command' ? outputsOf(result) : [],
  }));
  const text = role === 'user' ? typedText(message) : textsOf(message.content).join('');
  return { role, text, at: message.timestamp, calls };
}

function typedText({ content, displayContent }: JsonObject): string {
  if (objectsIn(content).some((part) => 'functionResponse' in part)) return '';
  const [text = ''] = textsOf(displayContent ?? content)
    .join('\n')
    .split(REFERENCED_FILES);
  return HARNESS_TEXT.test(text) ? '' : text;
}

function outputsOf(result: unknown): string[] {
  return objectsIn(result).flatMap(
    ({ functionResponse }) => nonEmptyString(asObject(asObject(functionResponse).response).output) ?? [],
  );
}

/** Gemini reports any command that ran as a success. The exit code is near the end of its output. */
function exitedNonZero(output: string): boolean {
  return /^Exit Code: -?[1-9]/m.test(output.slice(-400));
}
