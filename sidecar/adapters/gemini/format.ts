import { basename, dirname, join, resolve } from 'node:path';
import type { Decisions } from '../../transcripts/answers';
import { digest, isUuid } from '../../transcripts/digest';
import type { TranscriptDraft } from '../../transcripts/draft';
import type { TranscriptFormat, TranscriptOrigin, FormatReader, TranscriptFile } from '../../transcripts/format';
import {
  type JsonObject,
  asObject,
  isJsonObject,
  objectsIn,
  nonEmptyString,
  parseJson,
  textsOf,
} from '../../transcripts/json';
import { readMetadataJson, readMetadataText } from '../../transcripts/metadata-files';
import { stripInjected } from '../../transcripts/strip-injected';
import type { Headless } from '../../transcripts/voices/headless';
import { decisionsIn, isRefusal, outputsOf, typedText } from './content';
import { approvedPlans, type PlanStep, planStepOf } from './plans';
import { unknownInGemini } from './record-types';

const COMPACTION_SUMMARY = /^\s*(?:<scratchpad>|<state_snapshot>)/;
const BARE_COMMAND = /^\s*\/\S+\s*$/;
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
  unknownType: unknownInGemini,
  originIn: ({ projectHash }) => (typeof projectHash === 'string' ? { cwdHash: projectHash } : {}),
  originFromMetadata: projectOrigin,
  contextIn: (record) =>
    [record, ...objectsIn((isJsonObject(record.$set) ? record.$set : record).messages)]
      .filter((message) => typeOf(message) === 'user')
      .flatMap(({ content }) => textsOf(content)),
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
  /** True for a slash command that was given no words, so that the model was sent its template alone. */
  template: boolean;
  calls: ParsedCall[];
}

interface ParsedCall {
  id?: string;
  name: string;
  args: unknown;
  finished: boolean;
  ok: boolean;
  refused: boolean;
  output: string[];
  decisions: Decisions;
  plan?: PlanStep;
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
    const entries = [record, ...objectsIn(header.messages)];
    // Each file opens with a `user` message that holds only context, so that one proves nothing.
    this.draft.hasTurns ||= entries.some(
      (entry) => typeOf(entry) === 'gemini' || (typeOf(entry) === 'user' && !isMessage(entry)),
    );
    for (const message of entries.filter(isMessage)) {
      const parsed = parseMessage(message);
      this.messages.set(nonEmptyString(message.id) ?? digest(String(this.messages.size), parsed.text), parsed);
    }
  }

  async end(): Promise<void> {
    const { draft, file } = this;
    if (file.path) draft.cwd = (await projectOrigin(file.path))?.cwd;
    const project = file.path && basename(dirname(resolve(file.path))) === 'chats' ? join(file.path, '../..') : '';
    const headless = await this.headlessIn(project);
    const plans = await approvedPlans(
      [...this.messages.values()].flatMap(({ calls }) => calls.flatMap(({ plan }) => plan ?? [])),
      project && draft.id && isUuid(draft.id) ? join(project, draft.id, 'plans') : undefined,
    );
    let afterSummary = false;
    for (const [id, { role, text, at, template, calls }] of this.messages) {
      const acknowledgesSummary = afterSummary && role === 'assistant' && text.startsWith('Got it.');
      afterSummary = COMPACTION_SUMMARY.test(text);
      if (afterSummary) draft.markCompaction();
      if (afterSummary || acknowledgesSummary) continue;
      draft.finishPendingCalls();
      const identity = isUuid(id) ? [id] : [draft.id ?? file.stem, id];
      if (template) draft.addSpans([{ voice: 'program', text }], { id, identity, at });
      else draft.addMessage(role, text, { id, identity, at, headless });
      calls.forEach(({ id: given, name, args, finished, ok, refused, output, decisions, plan }, index) => {
        const callId = given ?? `${id}#${index + 1}`;
        draft.addCall(name, args, { id: callId, identity: [...identity, callId], at });
        if (refused) draft.declineCall(callId);
        else if (finished) draft.finishCall(callId, ok, output);
        const approved: Decisions = [['plan', [{ voice: 'approved', text: (plan && plans.get(plan)) ?? '' }]]];
        for (const [part, spans] of [...decisions, ...approved])
          draft.addSpans(spans, { id: `${callId}#${part}`, identity: [...identity, callId, part], at, headless });
      });
    }
  }

  /** A transcript does not say how Gemini was started, but only its own interface lists prompts in `logs.json`. */
  private async headlessIn(project: string): Promise<Headless | undefined> {
    const logged = objectsIn(parseJson(project && (await readMetadataText(join(project, 'logs.json')))));
    // A folder that Gemini keeps today has `.project_root`. Any other may have been copied without its log.
    if (logged.length === 0 && !(project && (await readMetadataText(join(project, '.project_root'))))) return 'unknown';
    const prompts = new Set<unknown>(
      [...this.messages.values()].flatMap(({ role, text }) => (role === 'user' ? stripInjected(text) : [])),
    );
    return logged.some(({ sessionId, message }) => sessionId === this.draft.id || prompts.has(message))
      ? undefined
      : 'sdk';
  }
}

function parseMessage(message: JsonObject): ParsedMessage {
  const { content, displayContent, timestamp, toolCalls } = message;
  const role = typeOf(message) === 'user' ? 'user' : 'assistant';
  const text = role === 'user' ? typedText(displayContent ?? content) : textsOf(content).join('');
  const template = role === 'user' && BARE_COMMAND.test(text) && !textsOf(content).join('').startsWith(text);
  return { role, text, at: timestamp, template, calls: objectsIn(toolCalls).map(parseCall) };
}

function parseCall(call: JsonObject): ParsedCall {
  const { id, name, args, status, result } = call;
  const output = name === 'run_shell_command' ? outputsOf(result) : [];
  return {
    id: nonEmptyString(id),
    name: nonEmptyString(name) ?? 'tool',
    args,
    finished: FINISHED.has(status),
    ok: status === 'success' && !output.some(exitedNonZero),
    refused: isRefusal(call),
    output,
    decisions: decisionsIn(call),
    plan: planStepOf(call),
  };
}

/** Gemini reports any command that ran as a success. The exit code is near the end of its output. */
function exitedNonZero(output: string): boolean {
  return /^Exit Code: -?[1-9]/m.test(output.slice(-400));
}
