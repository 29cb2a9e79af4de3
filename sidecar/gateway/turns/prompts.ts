import { digest } from '../../transcripts/digest';
import { typedWords as typedInClaudeCode } from '../../transcripts/formats/claude-code-words';
import { typedWords as typedInCodex } from '../../transcripts/formats/codex-words';
import { stringOf } from '../../transcripts/json';
import { shed } from '../../transcripts/shed';
import type { ModelRequest } from '../wire/request';
import type { Call, Step } from '../wire/wire';

/** A message that memory may follow: one with a person's own words, or a summary that a context begins with. */
export interface Prompt {
  /** Its position in the request's history. */
  at: number;
  words: string;
  digest: string;
  /** Stands for this prompt and all the prompts and first replies before it. */
  prefix: string;
  /** Stands for the first reply to it, once the history has one. */
  reply?: string;
}

/** Clients trim and rejoin a reply before they send it back. */
export function digestOfReply(text: string, calls: readonly Call[]): string {
  return digest(text.replace(/\s+/g, '').slice(0, 2000), calls[0]?.id ?? '');
}

/** Only words count, so a moved breakpoint, a cleared tool result or a new system prompt hides no conversation. */
export function promptsOf({ wire, fields, steps }: ModelRequest): Prompt[] {
  const typedWords = wire.name === 'responses' ? typedInCodex : typedInClaudeCode;
  const said = steps.map(({ role, texts }) =>
    role === 'user' && texts.length > 0 ? shed(typedWords(texts)) : undefined,
  );
  const spoke = steps.findIndex(({ role }) => role === 'assistant');
  const opening = said.slice(0, spoke < 0 ? undefined : spoke);
  // An agent that compacts in mid-task goes on with no new prompt, and still needs its instructions.
  const summaryAt = opening.some(Boolean) ? -1 : opening.lastIndexOf('');
  const prompts: Prompt[] = [];
  for (const [at, words = ''] of said.entries()) {
    if (words === '' && at !== summaryAt) continue;
    const before = prompts.at(-1);
    if (before) before.reply = firstReply(steps.slice(before.at + 1, at));
    const own = digest(words || (steps[at]?.texts.join('') ?? ''));
    const prefix = digest(
      before?.prefix ?? stringOf(fields.previous_response_id) ?? wire.name,
      before?.reply ?? '',
      own,
    );
    prompts.push({ at, words, digest: own, prefix });
  }
  const last = prompts.at(-1);
  // Words that the client has put in the assistant's mouth, for the model to go on from, are no reply.
  const end = steps.at(-1)?.role === 'assistant' ? -1 : undefined;
  if (last) last.reply = firstReply(steps.slice(last.at + 1, end));
  return prompts;
}

function firstReply(steps: readonly Step[]): string | undefined {
  const start = steps.findIndex(({ role }) => role === 'assistant');
  if (start < 0) return undefined;
  const end = steps.findIndex(({ role }, at) => at > start && role !== 'assistant');
  const reply = steps.slice(start, end < 0 ? undefined : end);
  return digestOfReply(
    reply.flatMap(({ texts }) => texts.map((text) => text.slice(0, 8000))).join(''),
    reply.flatMap(({ calls = [] }) => calls),
  );
}

/** All that the person has said since the assistant last spoke, which may be several messages. */
export function latestWords(steps: readonly Step[], prompts: readonly Prompt[]): string {
  const spoke = steps.slice(0, prompts.at(-1)?.at).findLastIndex(({ role }) => role === 'assistant');
  return prompts.flatMap(({ at, words }) => (at > spoke ? words : [])).join('\n\n');
}
