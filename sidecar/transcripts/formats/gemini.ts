import { basename, dirname, join, resolve } from 'node:path';
import { digest, isUuid } from '../digest';
import type { TranscriptDraft } from '../draft';
import type { Format, Origin, Reader, TranscriptFile } from '../format';
import { type Fields, fieldsOf, isFields, itemsOf, stringOf, textsOf } from '../json';
import { sideFields, sideText } from '../side-files';

const HARNESS_TEXT = /^\s*(?:\[Function (?:Response|Call): |System: Please continue\.)/;
const COMPACTION_SUMMARY = /^\s*(?:<scratchpad>|<state_snapshot>)/;
const REFERENCED_FILES = /\n?--- Content from referenced files ---/;
const FINISHED = new Set<unknown>(['success', 'error', 'cancelled']);

const typeOf = (record: Fields) => stringOf(record.type)?.toLowerCase();
const isMessage = (record: Fields) =>
  (typeOf(record) === 'user' || typeOf(record) === 'gemini') &&
  'id' in record &&
  'content' in record &&
  !('role' in record);

export const gemini: Format = {
  source: 'gemini',
  label: 'Gemini CLI',
  recognises: (record) =>
    ('sessionId' in record && 'projectHash' in record) ||
    isFields(record.$set) ||
    isMessage(record) ||
    itemsOf(record.messages).some(isMessage),
  originIn: ({ projectHash }) => (typeof projectHash === 'string' ? { cwdHash: projectHash } : {}),
  originBeside: projectOrigin,
  open: (draft, file) => new GeminiReader(draft, file),
};

/** Chats are in `tmp/<project>/chats`. The project's folder is named by a hash, or by a name that two files explain. */
async function projectOrigin(transcript: string): Promise<Origin | undefined> {
  const chats = dirname(resolve(transcript));
  if (basename(chats) !== 'chats') return undefined;
  const project = dirname(chats);
  const name = basename(project);
  const root = await sideText(join(project, '.project_root'));
  if (root) return { cwd: root };
  if (/^[\da-f]{64}$/.test(name)) return { cwdHash: name };
  const { projects } = await sideFields(join(project, '..', '..', 'projects.json'));
  const [cwd] = Object.entries(fieldsOf(projects)).find(([, short]) => short === name) ?? [];
  return cwd ? { cwd } : undefined;
}

interface Said {
  role: 'user' | 'assistant';
  text: string;
  at: unknown;
  calls: { id?: string; name: string; args: unknown; finished: boolean; ok: boolean }[];
}

/**
 * A message is written again each time it changes, and the last form wins. Removals, rewinds and patches trim what the
 * model is sent, real prompts included, and do not unsay anything, so they are passed over.
 */
class GeminiReader implements Reader {
  private readonly messages = new Map<string, Said>();

  constructor(
    private readonly draft: TranscriptDraft,
    private readonly file: TranscriptFile,
  ) {}

  take(record: Fields): void {
    const header = isFields(record.$set) ? record.$set : record;
    this.draft.id ??= stringOf(header.sessionId);
    if (header.kind === 'subagent') this.draft.subagent = true;
    for (const message of [record, ...itemsOf(header.messages)].filter(isMessage)) {
      const said = saidIn(message);
      this.messages.set(stringOf(message.id) ?? digest(String(this.messages.size), said.text), said);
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
      draft.moveOn();
      const identity = isUuid(id) ? [id] : [draft.id ?? file.stem, id];
      draft.say(role, text, { id, identity, at });
      calls.forEach(({ id: given, name, args, finished, ok }, index) => {
        const callId = given ?? `${id}#${index + 1}`;
        draft.call(name, args, { id: callId, identity: [...identity, callId], at });
        if (finished) draft.settle(callId, ok);
      });
    }
  }
}

function saidIn(message: Fields): Said {
  const role = typeOf(message) === 'user' ? 'user' : 'assistant';
  const calls = itemsOf(message.toolCalls).map(({ id, name, args, status, result }) => ({
    id: stringOf(id),
    name: stringOf(name) ?? 'tool',
    args,
    finished: FINISHED.has(status),
    ok: status === 'success' && !(name === 'run_shell_command' && exitedBadly(result)),
  }));
  const text = role === 'user' ? typedWords(message) : textsOf(message.content).join('');
  return { role, text, at: message.timestamp, calls };
}

function typedWords({ content, displayContent }: Fields): string {
  if (itemsOf(content).some((part) => 'functionResponse' in part)) return '';
  const [text = ''] = textsOf(displayContent ?? content)
    .join('\n')
    .split(REFERENCED_FILES);
  return HARNESS_TEXT.test(text) ? '' : text;
}

/** A command that ran is a success to Gemini whatever its exit status, which is near the end of its output. */
function exitedBadly(result: unknown): boolean {
  return itemsOf(result).some(({ functionResponse }) => {
    const output = stringOf(fieldsOf(fieldsOf(functionResponse).response).output) ?? '';
    return /^Exit Code: -?[1-9]/m.test(output.slice(-400));
  });
}
