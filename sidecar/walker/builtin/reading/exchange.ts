import type { Message } from '../../../transcripts/transcript';
import type { Turn } from '../../distiller';
import { ownWords } from './own-words';
import { linesOf, sentencesOf, type Sentence } from './prose';
import { stanceOf, type Stance } from './stance';

/** A turn, read. */
export interface Exchange {
  number: number;
  /** The person's own sentences. */
  said: Sentence[];
  stance: Stance;
  /** The sentences of each of the assistant's messages. */
  replies: Sentence[][];
  /** The assistant's messages and tool calls, in order. */
  steps: Message[];
}

export function readTurn(turn: Turn, previous: Exchange | undefined): Exchange {
  const from = (role: Message['role']) => turn.messages.filter((message) => message.role === role);
  const typed = from('user');
  // The walker may hand over a reply apart from the message that it answers.
  const resumed = typed.length === 0 ? previous : undefined;
  const said = typed.flatMap((message) => ownWords(message.text));
  return {
    number: turn.number,
    said: resumed?.said ?? said,
    stance: resumed?.stance ?? stanceOf(said, previous?.replies.at(-1) ?? []),
    replies: from('assistant').map((message) => sentencesOf(linesOf(message.text))),
    steps: turn.messages.filter((message) => message.role !== 'user'),
  };
}

export function textOf(sentences: Sentence[]): string {
  return sentences.map((sentence) => sentence.text).join(' ');
}

export function filesWritten(steps: Message[]): string[] {
  return [...new Set(steps.flatMap(({ call }) => (call?.wrote && call.ok !== false ? (call.paths ?? []) : [])))];
}
