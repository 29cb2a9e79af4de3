import { digest } from '../../transcripts/digest';
import { nonEmptyString } from '../../transcripts/json';
import { typedText } from '../../transcripts/typed-text';
import type { ModelRequest } from '../wire/model-request';
import type { WireToolCall, HistoryStep } from '../wire/wire-format';

/** A message that memory can be appended to: one that the user typed, or the summary that opens a compacted context. */
export interface UserPrompt {
  /** Its position in the request's history. */
  at: number;
  words: string;
  digest: string;
  /** A digest of this prompt and of every earlier prompt and first reply. */
  prefix: string;
  /** A digest of the first reply to it, once the history has one. */
  reply?: string;
}

/** Ignores white space, because clients trim and rejoin a reply before they send it back. */
export function digestOfReply(text: string, calls: readonly WireToolCall[]): string {
  return digest(text.replace(/\s+/g, '').slice(0, 2000), calls[0]?.id ?? '');
}

/**
 * Finds a request's prompts. Digests cover only typed text, so a conversation still matches after a breakpoint moves, a
 * tool result is cleared or the system prompt changes.
 */
export function promptsOf({ wire, fields, steps }: ModelRequest): UserPrompt[] {
  const agent = wire.name === 'responses' ? 'codex' : 'claude-code';
  const typed = steps.map(({ role, texts }) =>
    role === 'user' && texts.length > 0 ? typedText(agent, texts) : undefined,
  );
  const assistantAt = steps.findIndex(({ role }) => role === 'assistant');
  const opening = typed.slice(0, assistantAt < 0 ? undefined : assistantAt);
  // An agent that compacts in mid-task goes on with no new prompt, and still needs its instructions.
  const summaryAt = opening.some(Boolean) ? -1 : opening.lastIndexOf('');
  const prompts: UserPrompt[] = [];
  for (const [at, words = ''] of typed.entries()) {
    if (words === '' && at !== summaryAt) continue;
    const before = prompts.at(-1);
    if (before) before.reply = firstReply(steps.slice(before.at + 1, at));
    const promptDigest = digest(words || (steps[at]?.texts.join('') ?? ''));
    const prefix = digest(
      before?.prefix ?? nonEmptyString(fields.previous_response_id) ?? wire.name,
      before?.reply ?? '',
      promptDigest,
    );
    prompts.push({ at, words, digest: promptDigest, prefix });
  }
  const last = prompts.at(-1);
  // A trailing assistant message is a prefill for the model to continue, not a reply.
  const end = steps.at(-1)?.role === 'assistant' ? -1 : undefined;
  if (last) last.reply = firstReply(steps.slice(last.at + 1, end));
  return prompts;
}

function firstReply(steps: readonly HistoryStep[]): string | undefined {
  const start = steps.findIndex(({ role }) => role === 'assistant');
  if (start < 0) return undefined;
  const end = steps.findIndex(({ role }, at) => at > start && role !== 'assistant');
  const reply = steps.slice(start, end < 0 ? undefined : end);
  return digestOfReply(
    reply.flatMap(({ texts }) => texts.map((text) => text.slice(0, 8000))).join(''),
    reply.flatMap(({ calls = [] }) => calls),
  );
}

/** Everything that the user has typed since the assistant's last message, which may be several messages. */
export function latestUserText(steps: readonly HistoryStep[], prompts: readonly UserPrompt[]): string {
  const assistantAt = steps.slice(0, prompts.at(-1)?.at).findLastIndex(({ role }) => role === 'assistant');
  return prompts.flatMap(({ at, words }) => (at > assistantAt ? words : [])).join('\n\n');
}
