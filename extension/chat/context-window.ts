import type { ChatMessage } from '../../sidecar/protocol/chat';

/** Overestimates the tokens of English, and is about right for code, whose tokens are shorter. */
export const BYTES_PER_TOKEN = 3.3;
const OMITTED_OUTPUT = '[This output was left out to fit the context window.]';

export function estimateTokens(content: unknown): number {
  return Math.ceil(
    Buffer.byteLength(typeof content === 'string' ? content : JSON.stringify(content)) / BYTES_PER_TOKEN,
  );
}

/** Truncates a text, and marks the cut. */
export function truncate(text: string, limitChars: number): string {
  return text.length <= limitChars ? text : `${text.slice(0, limitChars).toWellFormed()}\n[… cut …]`;
}

export interface EarlierTurn {
  messages: ChatMessage[];
  block: string;
}

/**
 * Trims a request to `roomTokens`. The oldest turns are dropped first, but their memory blocks are kept, up to a
 * quarter of the room, because recall never delivers a note twice. Next, this turn's older tool output is dropped. The
 * user's message is always kept.
 */
export function fitToContext(
  earlier: EarlierTurn[],
  current: ChatMessage[],
  roomTokens: number,
): { messages: ChatMessage[]; droppedTurns: number } {
  let overTokens =
    earlier.reduce((sum, { messages }) => sum + estimateTokens(messages), estimateTokens(current)) - roomTokens;
  let blockTokens = 0;
  let droppedTurns = 0;
  const blocks: ChatMessage[] = [];
  for (const { messages, block } of earlier) {
    if (overTokens <= 0) break;
    droppedTurns++;
    overTokens -= estimateTokens(messages);
    const tokens = estimateTokens(block);
    if (block === '' || blockTokens + tokens > roomTokens / 4) continue;
    blocks.push({ role: 'user', text: block });
    blockTokens += tokens;
    overTokens += tokens;
  }
  const trimmed = current.map((message, index) => {
    if (overTokens <= 0 || message.role !== 'tool' || index === current.length - 1) return message;
    overTokens -= estimateTokens(message.text) - estimateTokens(OMITTED_OUTPUT);
    return { ...message, text: OMITTED_OUTPUT };
  });
  const kept = earlier.slice(droppedTurns).flatMap(({ messages }) => messages);
  return { messages: [...blocks, ...kept, ...trimmed], droppedTurns };
}
