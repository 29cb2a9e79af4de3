import type { ChatPrompt } from '../../protocol/chat';
import type { Fault } from '../calls/fault';

/** How a chat with tools differs from the usual, after what its endpoint has refused. */
export interface Concessions {
  noEffort?: boolean;
  noToolChoice?: boolean;
  /** Whether every turn with tool calls carries `reasoning_content`, or none does. Otherwise those that had it do. */
  reasoning?: 'always' | 'never';
}

/** What to concede after a refusal, or undefined when it names nothing more that could be. */
export function concede(made: Concessions, { words, detail }: Fault, prompt: ChatPrompt): Concessions | undefined {
  if (detail.status !== 400 && detail.status !== 422) return undefined;
  if (!made.reasoning && words.includes('reasoning_content'))
    return { ...made, reasoning: /passed back|missing/i.test(words) ? 'always' : 'never' };
  if (prompt.tools.length === 0) return undefined;
  if (!made.noEffort && words.includes('reasoning_effort')) return { ...made, noEffort: true };
  if (!made.noToolChoice && prompt.mustCallTool && words.includes('tool_choice'))
    return { ...made, noToolChoice: true };
  return undefined;
}
