import { digest, isUuid } from '../digest';
import type { Stamp, TranscriptDraft } from '../draft';
import type { Format, Reader, TranscriptFile } from '../format';
import { type Fields, fieldsOf, isFields, itemsOf, stringOf, textsOf } from '../json';
import { shed } from '../shed';
import { answeredQuestions, isInterruption, rejectionFeedback, typedWords } from './claude-code-words';

const typeOf = (record: Fields) => stringOf(record.type)?.toLowerCase();

export const claudeCode: Format = {
  source: 'claude-code',
  label: 'Claude Code',
  recognises(record) {
    const type = typeOf(record);
    if (type === undefined || 'role' in record) return false;
    if (type === 'user' || type === 'assistant') return isFields(record.message);
    return 'sessionId' in record || 'leafUuid' in record || type.startsWith('file-history-');
  },
  originIn: ({ cwd, isSidechain }) => (typeof cwd === 'string' && cwd && !isSidechain ? { cwd } : undefined),
  open: (draft, file) => new ClaudeCodeReader(draft, file),
};

class ClaudeCodeReader implements Reader {
  /** What was typed while the agent was working and has not yet been handed to it. */
  private queue: string[] = [];
  /** Queued words that were handed over since the assistant last spoke, which a `user` record may repeat. */
  private readonly handedOver = new Set<string>();
  private lastPromptId = '';
  private lastRecordId = '';
  private replyId: unknown;

  constructor(
    private readonly draft: TranscriptDraft,
    private readonly file: TranscriptFile,
  ) {
    // A resumed file may open with records that name the conversation they were copied from.
    if (isUuid(file.stem)) draft.id = file.stem;
  }

  take(record: Fields, place: string): void {
    if (record.isSidechain === true) return;
    const { draft } = this;
    draft.id ??= stringOf(record.sessionId);
    draft.cwd ??= stringOf(record.cwd);
    draft.branch ??= stringOf(record.gitBranch);
    const type = typeOf(record);
    if (type === 'user' || type === 'assistant') {
      const { message } = record;
      if (!isFields(message) || !('content' in message)) this.file.warnings.skipped(place, 'has no message');
      else if (type === 'user') this.takeUser(record, message.content);
      else this.takeAssistant(record, message);
    } else if (type === 'queue-operation') this.takeQueueOperation(record);
    else if (type === 'attachment') this.takeAttachment(record);
    else if (type === 'system' && record.subtype === 'compact_boundary') draft.markCompaction();
    else if (type === 'system' && record.subtype === 'turn_duration') draft.replying = false;
  }

  private takeUser(record: Fields, content: unknown): void {
    const { draft } = this;
    if (record.isCompactSummary === true) {
      draft.markCompaction();
      return;
    }
    const results = itemsOf(content).filter((block) => block.type === 'tool_result');
    for (const result of results) this.takeResult(record, result);
    if (record.isMeta === true || record.isVisibleInTranscriptOnly === true || record.promptSource === 'system') return;

    if (isInterruption(content)) {
      draft.moveOn();
      draft.replying = false;
    }
    const words = typedWords(content);
    if (!words) return;
    if (this.queue.length > 0) this.queue = this.queue.filter((queued) => queued !== words);
    if (this.handedOver.size > 0 && this.handedOver.delete(shed(words))) return;
    if (results.length === 0) draft.moveOn();
    const stamp = this.stampOf(record, words);
    if (draft.say('user', words, stamp)) this.lastPromptId = stamp.id;
  }

  private takeResult(record: Fields, result: Fields): void {
    const { draft } = this;
    const id = stringOf(result.tool_use_id) ?? '';
    const details = fieldsOf(record.toolUseResult);
    const asked = draft.awaiting(id)?.name === 'AskUserQuestion';
    const unfinished = details.interrupted === true || 'backgroundTaskId' in details;
    draft.settle(id, result.is_error === true ? false : unfinished ? undefined : true);
    draft.replying = true;

    const say = (role: 'user' | 'assistant', text: string, part: string) => {
      const stamp = this.stampOf(record, text);
      draft.say(role, text, { ...stamp, id: `${id}#${part}`, identity: [...stamp.identity, id, part] });
    };
    const feedback = rejectionFeedback(result);
    if (feedback) say('user', feedback, 'feedback');
    if (!asked) return;
    answeredQuestions(result, details).forEach(({ question, answer }, index) => {
      say('assistant', question, `question-${index + 1}`);
      say('user', answer, `answer-${index + 1}`);
    });
  }

  private takeAssistant(record: Fields, message: Fields): void {
    const { draft } = this;
    this.handedOver.clear();
    // The calls of one reply are separate records, and their results may follow them all.
    if (message.id !== this.replyId) draft.moveOn();
    this.replyId = message.id;
    if (record.isApiErrorMessage === true || message.model === '<synthetic>') {
      draft.replying = false;
      return;
    }
    const text = textsOf(message.content).join('\n');
    const stamp = this.stampOf(record, text);
    if (text) draft.say('assistant', text, stamp);
    if (message.stop_reason === 'tool_use') draft.replying = true;
    for (const { type, id, name, input } of itemsOf(message.content)) {
      if (type !== 'tool_use' || typeof id !== 'string' || typeof name !== 'string') continue;
      draft.call(name, input, { id, identity: [...stamp.identity, id], at: stamp.at });
    }
  }

  /** `dequeue` starts a turn, whose record follows, and `popAll` takes words back. `remove` hands them over mid-turn. */
  private takeQueueOperation({ operation, content, timestamp }: Fields): void {
    if (operation === 'enqueue') this.queue.push(typedWords(content));
    else if (operation === 'dequeue') this.queue.shift();
    else if (operation === 'popAll') this.queue = [];
    else if (operation === 'remove') {
      const index = content ? this.queue.indexOf(typedWords(content)) : 0;
      if (index >= 0) this.handOver(this.queue.splice(index, 1)[0] ?? '', timestamp);
    }
  }

  private takeAttachment({ attachment, timestamp }: Fields): void {
    const { type, prompt, commandMode = 'prompt', isMeta } = fieldsOf(attachment);
    if (type === 'queued_command' && commandMode === 'prompt' && !isMeta) this.handOver(typedWords(prompt), timestamp);
  }

  /** Keyed by the turn that it interrupts, because a fork copies the attachment and not the queue's records. */
  private handOver(words: string, at: unknown): void {
    const identity = [this.lastPromptId || (this.draft.id ?? ''), words.trim()];
    if (this.draft.say('user', words, { id: digest(...identity), identity, at })) this.handedOver.add(shed(words));
  }

  /** A resume rewrites the time and the session but keeps the uuid. An id that is no UUID may recur in other files. */
  private stampOf({ uuid, timestamp }: Fields, text: string): Stamp {
    const id = stringOf(uuid) ?? digest(this.lastRecordId, stringOf(timestamp) ?? '', text);
    this.lastRecordId = id;
    return { id, identity: isUuid(id) ? [id] : [id, text], at: timestamp };
  }
}
