import { basename, dirname } from 'node:path';
import { digest } from '../../transcripts/digest';
import type { MessageMeta, TranscriptDraft } from '../../transcripts/draft';
import type { FormatReader, TranscriptFile, TranscriptFormat } from '../../transcripts/format';
import { asObject, isJsonObject, type JsonObject, nonEmptyString, objectsIn, textsOf } from '../../transcripts/json';
import type { Span } from '../../transcripts/voice';
import { typeOf } from '../record-types';
import { beforeBuildOrder, isOwnPrompt, parseUserMessage, type UserMessage, withoutReasoning } from './content';
import { workspaceOrigin } from './workspace';

const MCP_CALLS = new Set(['CallMcpTool', 'CallDynamicTool']);

const roleOf = (record: JsonObject) => nonEmptyString(record.role)?.trim().toLowerCase();
const isMessage = (record: JsonObject) => roleOf(record) !== undefined && isJsonObject(record.message);
const isTurnEnd = (record: JsonObject) => typeOf(record).toLowerCase() === 'turn_ended';

export const cursor: TranscriptFormat = {
  source: 'cursor',
  label: 'Cursor',
  recognises: (record) => (isMessage(record) && !('content' in record)) || isTurnEnd(record),
  unknownType: (record) => (isMessage(record) || isTurnEnd(record) ? undefined : typeOf(record)),
  originIn: () => ({}),
  originFromMetadata: workspaceOrigin,
  createReader: (draft, file) => new CursorReader(draft, file),
};

/** The file has no ids, no results of tools, and no times but those of prompts. */
class CursorReader implements FormatReader {
  /** Read at the end, once the folder is known that their paths are relative to. */
  private readonly records: JsonObject[] = [];
  private readonly seen = new Map<string, number>();
  /** The id of the latest prompt. */
  private turn = '';
  private hasQueries = false;
  private plan?: { name?: string; text: string };

  constructor(
    private readonly draft: TranscriptDraft,
    private readonly file: TranscriptFile,
  ) {}

  addRecord(record: JsonObject, place: string): void {
    const { content } = asObject(record.message);
    const hasText = objectsIn(content).some(({ type, text }) => type !== 'thinking' && nonEmptyString(text));
    if (hasText && textsOf(content).length === 0)
      this.file.warnings.add(place, 'has text in a part of an unknown type, which was left out');
    this.records.push(record);
  }

  async end(): Promise<void> {
    const { draft, file } = this;
    if (file.path) {
      draft.cwd = (await workspaceOrigin(file.path))?.cwd;
      draft.subagent = basename(dirname(file.path)) === 'subagents';
    }
    for (const record of this.records) {
      const { content } = asObject(record.message);
      if (isTurnEnd(record)) draft.replying = false;
      else if (roleOf(record) === 'user') this.readPrompt(parseUserMessage(content));
      else if (roleOf(record) === 'assistant') this.readReply(content);
    }
  }

  private readPrompt({ text, isQuery, at }: UserMessage): void {
    this.hasQueries ||= isQuery;
    this.draft.hasTurns ||= isQuery;
    if (text === '') return;
    const { stem } = this.file;
    const conversation = (this.draft.id ??= stem === '-' ? digest(at ?? '', text) : stem);
    // A copy of a chat has the same times. Without one, only the file tells two equal prompts apart.
    const meta = this.metaOf(at ?? conversation, text);
    const isCursors = isOwnPrompt(text) || (this.hasQueries && !isQuery);
    this.turn = meta.id;
    this.draft.addSpans(isCursors ? [{ voice: 'program', text }] : this.spansOf(text), { ...meta, at });
  }

  private spansOf(query: string): Span[] {
    const before = beforeBuildOrder(query);
    if (before === undefined) return [{ voice: 'own', text: query }];
    const { plan } = this;
    this.plan = undefined;
    if (!plan) return [before ? { voice: 'approved', text: before } : { voice: 'program', text: query }];
    return [
      { voice: 'own', text: before === plan.name ? '' : before },
      { voice: 'approved', text: plan.text },
    ];
  }

  private readReply(content: unknown): void {
    const { draft } = this;
    draft.hasTurns = true;
    const turn = this.turn || this.file.stem;
    const text = textsOf(content).map(withoutReasoning).join('\n');
    draft.addMessage('assistant', text, this.metaOf(turn, text));
    for (const { type, name, input } of objectsIn(content)) {
      if (type !== 'tool_use' || typeof name !== 'string') continue;
      const fields = asObject(input);
      const planText = name === 'CreatePlan' && nonEmptyString(fields.plan);
      if (planText) this.plan = { name: nonEmptyString(fields.name), text: planText };
      const meta = this.metaOf(turn, '', name);
      if (MCP_CALLS.has(name)) {
        const tool = textsOf([fields.server ?? fields.namespace, fields.toolName]).join('__');
        draft.addCall(tool || name, fields.arguments, meta);
      } else draft.addCall(name, input, meta);
      draft.finishCall(meta.id);
    }
  }

  /** An id from the content, and from how often the same has come before. */
  private metaOf(...parts: string[]): MessageMeta {
    const content = digest(...parts);
    const count = (this.seen.get(content) ?? 0) + 1;
    this.seen.set(content, count);
    const id = digest(content, String(count));
    return { id, identity: [id], at: undefined };
  }
}
