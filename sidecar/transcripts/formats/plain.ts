import { digest } from '../digest';
import type { Stamp, TranscriptDraft } from '../draft';
import type { Format, Reader, TranscriptFile } from '../format';
import { type Fields, fieldsOf, isFields, isList, itemsOf, stringOf, textsOf } from '../json';
import { isoTime } from '../time';

/** Part of every id that is worked out from content. */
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

const roleOf = ({ role }: Fields) => ROLES.get(stringOf(role)?.trim().toLowerCase() ?? '');
const isMessage = (record: Fields) => roleOf(record) !== undefined && ('content' in record || 'tool_calls' in record);

/** Messages with a role and content, as any harness can write them. */
export const plain: Format = {
  source: 'plain',
  label: 'plain JSON Lines with a "role" and a "content" on each line',
  recognises: (record) => isMessage(record) || itemsOf(record.messages).some(isMessage),
  originIn: () => ({}),
  open: (draft, file) => new PlainReader(draft, file),
};

class PlainReader implements Reader {
  private previousId = '';

  constructor(
    private readonly draft: TranscriptDraft,
    private readonly file: TranscriptFile,
  ) {}

  take(record: Fields, place: string): void {
    if ('role' in record || !isList(record.messages)) {
      this.takeMessage(record, place);
      return;
    }
    record.messages.forEach((message, index) => this.takeMessage(fieldsOf(message), `message ${index + 1}`));
  }

  private takeMessage(record: Fields, place: string): void {
    const { draft, file } = this;
    const role = roleOf(record);
    const { content } = record;
    if (!role) {
      file.warnings.skipped(place, 'has no "role" of user, assistant or tool');
      return;
    }
    if (role === 'instructions') return;
    const hasContent = typeof content === 'string' || isList(content) || isFields(content);
    if (!hasContent && role !== 'tool' && !record.tool_calls && !(role === 'assistant' && content === null)) {
      file.warnings.skipped(place, 'has no "content" that is a string or a list of text parts');
      return;
    }

    const text = textsOf(content).join('\n').replace(/\r\n?/g, '\n');
    const stamp = this.stampOf(record, role, text, place);
    if (role === 'tool') {
      this.takeResult(record);
      return;
    }
    for (const part of itemsOf(content)) if (part.type === 'tool_result') this.takeResult(part);
    draft.moveOn();
    draft.say(role, text, stamp);
    const calls = [...itemsOf(record.tool_calls), ...itemsOf(content).filter((part) => part.type === 'tool_use')];
    calls.forEach((call, index) => this.takeCall(call, index, stamp));
  }

  private stampOf(record: Fields, role: string, text: string, place: string): Stamp {
    const at = isoTime(record.timestamp);
    if (!at && (record.timestamp ?? '') !== '') {
      this.file.warnings.add(
        place,
        'has a timestamp that is unreadable or ambiguous, so its message is undated. Write it as 2026-03-04T10:00:00Z',
      );
    }
    const given = typeof record.id === 'number' ? String(record.id) : stringOf(record.id);
    const id = given ?? digest(ID_VERSION, this.previousId, role, at ?? '', text);
    const conversation = (this.draft.id ??= this.file.stem === '-' ? digest(id, role, text) : this.file.stem);
    this.previousId = id;
    return { id, identity: given ? [conversation, given, text] : [id], at };
  }

  private takeCall(call: Fields, index: number, message: Stamp): void {
    const { name, arguments: args, input } = isFields(call.function) ? call.function : call;
    if (typeof name !== 'string') return;
    const written = args ?? input ?? call.args;
    this.draft.call(name, written, {
      id: stringOf(call.id) ?? `${message.id}#${index + 1}`,
      identity: [...message.identity, String(index), name, asJson(written)],
      at: message.at,
    });
  }

  /** A result that names no call is left for `moveOn`, since the call that it answers is not known. */
  private takeResult(result: Fields): void {
    const { is_error: failed, exit_code: code } = result;
    const ok = typeof code === 'number' ? code === 0 : typeof failed === 'boolean' ? !failed : undefined;
    const id = stringOf(result.tool_call_id ?? result.tool_use_id);
    if (id) this.draft.settle(id, ok);
    this.draft.replying = true;
  }
}

/** Empty for a value that nests too deeply to be written out. */
function asJson(value: unknown): string {
  try {
    return JSON.stringify(value ?? null);
  } catch {
    return '';
  }
}
