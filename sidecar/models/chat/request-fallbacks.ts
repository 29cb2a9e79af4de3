import type { ChatPrompt } from '../../protocol/chat';
import type { AttemptError } from '../calls/attempt-error';

/** Changes to a chat request that work around features which its endpoint rejected. */
export interface RequestFallbacks {
  noEffort?: boolean;
  /** Send requests with tools to the Responses API. */
  responsesApi?: boolean;
  noToolChoice?: boolean;
  /** Leave out Anthropic's thinking blocks, which stop being valid once the messages before them change. */
  noThinkingBlocks?: boolean;
  /** Send `reasoning_content` on every turn with tool calls, or on none. By default, only where the model gave it. */
  reasoning?: 'always' | 'never';
}

/** The fallbacks to try after an error, or undefined when none applies. */
export function nextFallbacks(
  current: RequestFallbacks,
  { serverText, detail }: AttemptError,
  prompt: ChatPrompt,
): RequestFallbacks | undefined {
  if (detail.status !== 400 && detail.status !== 422) return undefined;
  if (!current.reasoning && serverText.includes('reasoning_content'))
    return { ...current, reasoning: /passed back|missing/i.test(serverText) ? 'always' : 'never' };
  if (!current.noThinkingBlocks && /thinking\W+block/i.test(serverText)) return { ...current, noThinkingBlocks: true };
  if (prompt.tools.length === 0) return undefined;
  if (!current.noEffort && serverText.includes('reasoning_effort')) return { ...current, noEffort: true };
  if (!current.responsesApi && /reasoning_effort|v1\/responses/.test(serverText))
    return { ...current, responsesApi: true };
  if (!current.noToolChoice && prompt.mustCallTool && serverText.includes('tool_choice'))
    return { ...current, noToolChoice: true };
  return undefined;
}
