import type { DatedMessage } from '../conversations/catalogue';
import { cutMiddle } from '../text/shorten';
import type { Message } from '../transcripts/transcript';
import { isProgramPrompt, mapSpans, spansOf } from '../transcripts/voice';
import type { NoteDraft } from './distiller';

const MAX_MESSAGE_CHARS = 32_000;
const BACKGROUND_TURNS = 40;
/** Pastes and programs' text make no rule, so their two ends are enough to follow the conversation. */
const MAX_PASTE_CHARS = 4000;
/** A message this short seldom makes sense without the turn before it. */
const MAX_ANSWER_CHARS = 200;
/** What a message's role and a turn's number add to a request. */
const FRAME_CHARS = 24;

/** A turn. One that was walked while its reply was still growing is two segments: the marked part and the owed part. */
export interface TurnSegment {
  messages: DatedMessage[];
  owed: boolean;
  /** True when a program started the turn, and no person took part in it. */
  scripted?: boolean;
}

/** The turns of one request to a distiller. */
export interface TurnBatch {
  background: TurnSegment[];
  turns: TurnSegment[];
  /** Whether no owed turn comes after it. */
  last: boolean;
}

/** Groups messages into turns. With `since`, turns that began before that time are left out. */
export function toSegments(
  messages: readonly DatedMessage[],
  unmarked: ReadonlySet<string>,
  since = '',
): TurnSegment[] {
  const segments: TurnSegment[] = [];
  let turnBegan: string | undefined;
  let scripted = false;
  for (const [index, message] of messages.entries()) {
    // A host may send its context as a message of its own, right after the person's.
    if (message.role === 'user')
      scripted = isProgramPrompt(message) && (scripted || messages[index - 1]?.role !== 'user');
    if (message.role === 'user' || turnBegan === undefined) turnBegan = message.at;
    if (turnBegan < since) continue;
    const owed = unmarked.has(message.key);
    const open = segments.at(-1);
    if (open?.owed === owed && message.role !== 'user') open.messages.push(message);
    else segments.push({ messages: [message], owed, scripted });
  }
  return segments;
}

/** Hides a tool call unless its tool is switched on today, whatever the setting was when the text was stored. */
export function hideDisabledTools(message: DatedMessage, tools: readonly string[]): DatedMessage {
  const { call } = message;
  if (call?.shown === undefined || call.deliberate || tools.includes(call.name)) return message;
  return { ...message, call: { ...call, shown: undefined } };
}

export function shownText({ text, call }: Message): string {
  return call?.shown ?? text;
}

/** Whether a model is worth asking about a batch: it has something to read, in a turn that a person took part in. */
export function needsModel({ turns }: TurnBatch): boolean {
  return turns.some(({ scripted, messages }) => !scripted && messages.some((message) => shownText(message) !== ''));
}

/** All that a model may see of some turns. */
export function textOf(turns: readonly { messages: Message[] }[]): string {
  return turns.flatMap(({ messages }) => messages.map(shownText)).join('\n');
}

/**
 * The first owed turns that fit in one request, with earlier turns as background. An oversized turn is split over
 * several batches, and an oversized message is cut.
 */
export function nextBatch(segments: readonly TurnSegment[], capacityChars: number): TurnBatch | undefined {
  const first = segments.findIndex((segment) => segment.owed);
  if (first === -1) return undefined;
  const longest = Math.min(MAX_MESSAGE_CHARS, Math.floor(capacityChars * 0.75));
  const cut = (segment: TurnSegment) => ({
    ...segment,
    messages: segment.messages.map((message) => shortened(message, longest)),
  });
  const earlier = segments.slice(0, first);
  const background = [...earlier.slice(0, 1), ...earlier.slice(1).slice(1 - BACKGROUND_TURNS)].map(cut);

  const turns: TurnSegment[] = [];
  let roomChars = capacityChars;
  for (const segment of segments.slice(first)) {
    if (!segment.owed) continue;
    const { messages } = cut(segment);
    const over = messages.findIndex((message) => (roomChars -= sizeOf(message)) < 0);
    if (over === -1) {
      turns.push({ ...segment, messages });
      continue;
    }
    if (turns.length > 0) return { background, turns: upToSettledPoint(turns, segment, capacityChars), last: false };
    return { background, turns: [{ ...segment, messages: messages.slice(0, Math.max(1, over)) }], last: false };
  }
  return { background, turns, last: true };
}

/** Cuts the middle out of long spans: pastes first, so that the person's own words are the last to go. */
function shortened(message: DatedMessage, maxChars: number): DatedMessage {
  if (message.text.length <= Math.min(maxChars, MAX_PASTE_CHARS)) return message;
  const trimmed = mapSpans(message, ({ voice, text }) =>
    voice === 'pasted' || voice === 'program' ? cutMiddle(text, MAX_PASTE_CHARS) : text,
  );
  const share = maxChars / trimmed.text.length;
  return share >= 1 ? trimmed : mapSpans(trimmed, ({ text }) => cutMiddle(text, Math.floor(text.length * share)));
}

/**
 * Moves a batch's end back to where no decision is open, so that a proposal and its answer reach the distiller
 * together. The batch stays at least a third full, or else it ends where it did.
 */
function upToSettledPoint(turns: TurnSegment[], next: TurnSegment, capacityChars: number): TurnSegment[] {
  const all = [...turns, next];
  for (let end = turns.length; end > 0; end--) {
    const kept = turns.slice(0, end);
    if (messagesOf(kept).reduce((sum, message) => sum + sizeOf(message), 0) < capacityChars / 3) break;
    if (!answers(all[end], all[end - 1])) return kept;
  }
  return turns;
}

/** Whether a turn responds to the one before: it approves something, is brief, or follows a question. */
function answers(turn: TurnSegment | undefined, before: TurnSegment | undefined): boolean {
  const [opening] = turn?.messages ?? [];
  if (opening?.role !== 'user') return true;
  const lastWords = before?.messages.findLast(({ role }) => role === 'assistant')?.text.slice(-MAX_ANSWER_CHARS) ?? '';
  return (
    opening.text.length <= MAX_ANSWER_CHARS ||
    spansOf(opening).some(({ voice }) => voice === 'approved') ||
    /[?？؟]/.test(lastWords)
  );
}

function sizeOf(message: DatedMessage): number {
  const { length } = shownText(message);
  return length === 0 ? 0 : length + FRAME_CHARS;
}

export function messagesOf(turns: readonly TurnSegment[]): DatedMessage[] {
  return turns.flatMap((turn) => turn.messages);
}

export function keysOf(turns: readonly TurnSegment[]): string[] {
  return messagesOf(turns).map((message) => message.key);
}

/** The same segments, with the batch's turns no longer owed. */
export function afterBatch(segments: readonly TurnSegment[], batch: TurnBatch): TurnSegment[] {
  const unmarked = new Set(keysOf(segments.filter((segment) => segment.owed)));
  for (const key of keysOf(batch.turns)) unmarked.delete(key);
  return toSegments(messagesOf(segments), unmarked);
}

/** The new turns that a draft cites: none if it cites only background, and all if it cites no valid number. */
export function citedTurns({ background, turns }: TurnBatch, draft: NoteDraft): TurnSegment[] {
  const real = (draft.turns ?? []).filter((number) => number >= 1 && number <= background.length + turns.length);
  return real.length === 0 ? turns : turns.filter((_, index) => real.includes(background.length + index + 1));
}
