import type { DatedMessage } from '../conversations/catalogue';
import { cutMiddle } from '../text/shorten';

const LONGEST_MESSAGE_CHARS = 32_000;
const BACKGROUND_TURNS = 40;
/** What a message's role and a turn's number add to a request. */
const FRAME_CHARS = 24;

/** A turn, or the marked or the unmarked part of one that was walked while its reply still grew. */
export interface Stretch {
  messages: DatedMessage[];
  owed: boolean;
}

export interface Piece {
  background: Stretch[];
  turns: Stretch[];
  /** Whether no owed turn comes after it. */
  last: boolean;
}

/** Groups messages into turns. With `since`, a turn that began before that time is left out altogether. */
export function stretchesOf(messages: readonly DatedMessage[], unmarked: ReadonlySet<string>, since = ''): Stretch[] {
  const stretches: Stretch[] = [];
  let turnBegan: string | undefined;
  for (const message of messages) {
    if (message.role === 'user' || turnBegan === undefined) turnBegan = message.at;
    if (turnBegan < since) continue;
    const owed = unmarked.has(message.key);
    const open = stretches.at(-1);
    if (open?.owed === owed && message.role !== 'user') open.messages.push(message);
    else stretches.push({ messages: [message], owed });
  }
  return stretches;
}

/** A tool's call is shown only while its switch is on, whatever the switch said when the text was stored. */
export function withToolSwitches(message: DatedMessage, tools: readonly string[]): DatedMessage {
  const { call } = message;
  if (call?.shown === undefined || call.deliberate || tools.includes(call.name)) return message;
  return { ...message, call: { ...call, shown: undefined } };
}

export function shownText({ text, call }: DatedMessage): string {
  return call?.shown ?? text;
}

/**
 * The first owed turns that fit in one request, with what came before them. A turn that is too long by itself goes in
 * several pieces, and a message that is too long by itself is cut.
 */
export function nextPiece(stretches: readonly Stretch[], capacityChars: number): Piece | undefined {
  const first = stretches.findIndex((stretch) => stretch.owed);
  if (first === -1) return undefined;
  const longest = Math.min(LONGEST_MESSAGE_CHARS, Math.floor(capacityChars * 0.75));
  const cut = ({ messages, owed }: Stretch) => ({
    owed,
    messages: messages.map((message) => ({ ...message, text: cutMiddle(message.text, longest) })),
  });
  const earlier = stretches.slice(0, first);
  const background = [...earlier.slice(0, 1), ...earlier.slice(1).slice(1 - BACKGROUND_TURNS)].map(cut);

  const turns: Stretch[] = [];
  let roomChars = capacityChars;
  for (const stretch of stretches.slice(first)) {
    if (!stretch.owed) continue;
    const { messages } = cut(stretch);
    const over = messages.findIndex((message) => (roomChars -= sizeOf(message)) < 0);
    if (over === -1) {
      turns.push({ messages, owed: true });
      continue;
    }
    if (turns.length === 0) turns.push({ messages: messages.slice(0, Math.max(1, over)), owed: true });
    return { background, turns, last: false };
  }
  return { background, turns, last: true };
}

function sizeOf(message: DatedMessage): number {
  const { length } = shownText(message);
  return length === 0 ? 0 : length + FRAME_CHARS;
}

export function messagesOf(turns: readonly Stretch[]): DatedMessage[] {
  return turns.flatMap((turn) => turn.messages);
}

export function keysOf(turns: readonly Stretch[]): string[] {
  return messagesOf(turns).map((message) => message.key);
}

/** The same turns, once a piece of them has been walked. */
export function afterPiece(stretches: readonly Stretch[], piece: Piece): Stretch[] {
  const unmarked = new Set(keysOf(stretches.filter((stretch) => stretch.owed)));
  for (const key of keysOf(piece.turns)) unmarked.delete(key);
  return stretchesOf(messagesOf(stretches), unmarked);
}
