import type { Message } from '../../../transcripts/transcript';
import type { Turn } from '../../distiller';
import { ownWords } from './own-words';
import { linesOf, sentencesOf, type Sentence } from './prose';
import { stanceOf, type Stance } from './stance';

/** A turn, read. */
export interface ParsedTurn {
  number: number;
  /** The person's own sentences. */
  said: Sentence[];
  stance: Stance;
  /** The sentences of each of the assistant's messages. */
  replies: Sentence[][];
  /** The assistant's messages and tool calls, in order. */
  steps: Message[];
}

/** Of a longer reply only the two ends are read, which is where it answers and sums up. */
const LONGEST_REPLY_CHARS = 12_000;
/** Of a long spell of work, only the first and last few remarks are read. */
const OPENING_REPLIES = 2;
const CLOSING_REPLIES = 12;

/** Reads a turn, pausing after each message. */
export function* readTurn(turn: Turn, previous: ParsedTurn | undefined): Generator<undefined, ParsedTurn> {
  const from = (role: Message['role']) => turn.messages.filter((message) => message.role === role);
  const typed = from('user');
  // The walker may hand over a reply apart from the message that it answers.
  const resumed = typed.length === 0 ? previous : undefined;
  const said = typed.flatMap((message) => ownWords(message.text));
  const replies: Sentence[][] = [];
  const remarks = from('assistant');
  remarks.splice(OPENING_REPLIES, remarks.length - OPENING_REPLIES - CLOSING_REPLIES);
  for (const { text } of remarks) {
    yield;
    replies.push(sentencesOf(endsOf(linesOf(text))));
  }
  return {
    number: turn.number,
    said: resumed?.said ?? said,
    stance: resumed?.stance ?? stanceOf(said, previous?.replies.at(-1) ?? []),
    replies,
    steps: turn.messages.filter((message) => message.role !== 'user'),
  };
}

function endsOf(lines: string[]): string[] {
  const total = lines.reduce((chars, line) => chars + line.length, 0);
  let end = 0;
  return lines.filter((line) => {
    end += line.length;
    return end - line.length < LONGEST_REPLY_CHARS / 2 || total - end < LONGEST_REPLY_CHARS / 2;
  });
}

export function textOf(sentences: Sentence[]): string {
  return sentences.map((sentence) => sentence.text).join(' ');
}

export function filesWritten(steps: Message[]): string[] {
  return [...new Set(steps.flatMap(({ call }) => (call?.wrote && call.ok !== false ? (call.paths ?? []) : [])))];
}
