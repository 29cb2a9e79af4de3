import { posix } from 'node:path';
import type { Message } from '../../transcripts/transcript';
import { chosenAnswersIn } from './chosen-answers';
import { ownSentences } from './sentences';
import { remarksIn, type Remark } from './statements';

/** What the person said and chose in a turn's messages, in order. */
export function remarksOf(messages: readonly Message[]): Remark[] {
  return messages
    .filter(({ role }) => role === 'user')
    .flatMap((message) => [
      ...chosenAnswersIn(message).map((statement) => ({ text: statement.body, statement })),
      ...remarksIn(ownSentences(message)),
    ]);
}

/** The base names of the files that some messages changed. */
export function filesWrittenIn(messages: readonly Message[]): string[] {
  return messages.flatMap(({ call }) => (call?.wrote ? (call.paths ?? []) : [])).map((path) => posix.basename(path));
}
