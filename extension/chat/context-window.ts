import type { ChatMessage } from '../../sidecar/protocol/chat';

/** Errs high for English and is about right for code, whose tokens are shorter. */
export const BYTES_PER_TOKEN = 3.3;
const LEFT_OUT = '[This output was left out to fit the context window.]';

export function roughTokens(content: unknown): number {
  return Math.ceil(
    Buffer.byteLength(typeof content === 'string' ? content : JSON.stringify(content)) / BYTES_PER_TOKEN,
  );
}

/** The start of a text that is too long, with a mark where it was cut. */
export function cutTo(text: string, limitChars: number): string {
  return text.length <= limitChars ? text : `${text.slice(0, limitChars).toWellFormed()}\n[… cut …]`;
}

export interface EarlierTurn {
  messages: ChatMessage[];
  block: string;
}

/**
 * The messages that fit. The oldest turns go first, but their blocks stay while they take under a quarter of the room,
 * since recall gives no note twice. Then this turn's older tool output goes. The person's message always stays.
 */
export function fitted(
  earlier: EarlierTurn[],
  current: ChatMessage[],
  roomTokens: number,
): { messages: ChatMessage[]; droppedTurns: number } {
  let overTokens =
    earlier.reduce((sum, { messages }) => sum + roughTokens(messages), roughTokens(current)) - roomTokens;
  let blockTokens = 0;
  let droppedTurns = 0;
  const blocks: ChatMessage[] = [];
  for (const { messages, block } of earlier) {
    if (overTokens <= 0) break;
    droppedTurns++;
    overTokens -= roughTokens(messages);
    const tokens = roughTokens(block);
    if (block === '' || blockTokens + tokens > roomTokens / 4) continue;
    blocks.push({ role: 'user', text: block });
    blockTokens += tokens;
    overTokens += tokens;
  }
  const trimmed = current.map((message, index) => {
    if (overTokens <= 0 || message.role !== 'tool' || index === current.length - 1) return message;
    overTokens -= roughTokens(message.text) - roughTokens(LEFT_OUT);
    return { ...message, text: LEFT_OUT };
  });
  const kept = earlier.slice(droppedTurns).flatMap(({ messages }) => messages);
  return { messages: [...blocks, ...kept, ...trimmed], droppedTurns };
}
