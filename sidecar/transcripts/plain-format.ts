import { digest } from './digest';
import type { MessageMeta, TranscriptDraft } from './draft';
import type { TranscriptFormat, FormatReader, TranscriptFile } from './format';
import { type JsonObject, asObject, isJsonObject, isList, objectsIn, nonEmptyString, textsOf } from './json';
import { isoTime } from './time';

/** Hashed into every id that is derived from content. */
const ID_VERSION = 'v1';

const ROLES = new Map<string, 'user' | 'assistant' | 'tool' | 'instructions'>([
  ['user', 'user'],
  ['human', 'user'],
  ['assistant', 'assistant'],
  ['ai', 'assistant'],
  ['model', 'assistant'],
  ['tool', 'tool'],
  ['function', 'tool'],
  ['system', 'instructions'],
  ['developer', 'instructions'],
]);

const roleOf = ({ role }: JsonObject) => ROLES.get(nonEmptyString(role)?.trim().toLowerCase() ?? '');
const isMessage = (record: JsonObject) =>
  roleOf(record) !== undefined && ('content' in record || 'tool_calls' in record);

/** Messages with a role and content, as any harness can write them. */
export const plain: TranscriptFormat = {
  source: 'plain',
  label: 'plain JSON Lines with a "role" and a "content" on each line',
  recognises: (record) => isMessage(record) || objectsIn(record.messages).some(isMessage),
  // The reader reports each such line by its number.
  unknownType: () => undefined,
  originIn: () => ({}),
  createReader: (draft, file) => new PlainReader(draft, file),
};

class PlainReader implements FormatReader {
  private previousId = '';

  constructor(
    private readonly draft: TranscriptDraft,
    private readonly file: TranscriptFile,
  ) {}

  addRecord(record: JsonObject, place: string): void {
    if ('role' in record || !isList(record.messages)) {
      this.readMessage(record, place);
      return;
    }
    record.messages.forEach((message, index) => this.readMessage(asObject(message), `message ${index + 1}`));
  }

  private readMessage(record: JsonObject, place: string): void {
    const { draft, file } = this;
    const role = roleOf(record);
    const { content } = record;
    if (!role) {
      file.warnings.skipped(place, 'has no "role" of user, assistant or tool');
      return;
    }
    if (role === 'instructions') return;
    draft.hasTurns = true;
    const hasContent = typeof content === 'string' || isList(content) || isJsonObject(content);
    if (!hasContent && role !== 'tool' && !record.tool_calls && !(role === 'assistant' && content === null)) {
      file.warnings.skipped(place, 'has no "content" that is a string or a list of text parts');
      return;
    }

    const text = textsOf(content).join('\n').replace(/\r\n?/g, '\n');
    const meta = this.metaOf(record, role, text, place);
    if (role === 'tool') {
      this.readResult(record);
      return;
    }
    for (const part of objectsIn(content)) if (part.type === 'tool_result') this.readResult(part);
    draft.finishPendingCalls();
    draft.addMessage(role, text, meta);
    const calls = [...objectsIn(record.tool_calls), ...objectsIn(content).filter((part) => part.type === 'tool_use')];
    calls.forEach((call, index) => this.readCall(call, index, meta));
  }

  private metaOf(record: JsonObject, role: string, text: string, place: string): MessageMeta {
    const at = isoTime(record.timestamp);
    if (!at && (record.timestamp ?? '') !== '') {
      this.file.warnings.add(
        place,
        'has a timestamp that is unreadable or ambiguous, so its message is undated. Write it as 2026-03-04T10:00:00Z',
      );
    }
    const explicitId = typeof record.id === 'number' ? String(record.id) : nonEmptyString(record.id);
    const id = explicitId ?? digest(ID_VERSION, this.previousId, role, at ?? '', text);
    const conversation = (this.draft.id ??= this.file.stem === '-' ? digest(id, role, text) : this.file.stem);
    this.previousId = id;
    return { id, identity: explicitId ? [conversation, explicitId, text] : [id], at };
  }

  private readCall(call: JsonObject, index: number, message: MessageMeta): void {
    const { name, arguments: args, input } = isJsonObject(call.function) ? call.function : call;
    if (typeof name !== 'string') return;
    const callInput = args ?? input ?? call.args;
    this.draft.addCall(name, callInput, {
      id: nonEmptyString(call.id) ?? `${message.id}#${index + 1}`,
      identity: [...message.identity, String(index), name, asJson(callInput)],
      at: message.at,
    });
  }

  /** A result with no call id finishes no call, because which one it answers is unknown. */
  private readResult(result: JsonObject): void {
    const { is_error: failed, exit_code: code } = result;
    const ok = typeof code === 'number' ? code === 0 : typeof failed === 'boolean' ? !failed : undefined;
    const id = nonEmptyString(result.tool_call_id ?? result.tool_use_id);
    if (id) this.draft.finishCall(id, ok, result.content);
    this.draft.replying = true;
  }
}

/** Empty for a value that nests too deeply to be serialised. */
function asJson(value: unknown): string {
  try {
    return JSON.stringify(value ?? null);
  } catch {
    return '';
  }
}
