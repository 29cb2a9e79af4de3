/** Works out which commands, files and errors call a note to mind. */
import { posix } from 'node:path';
import type { Note } from '../../protocol/notes';
import { isDeadEnd, parseEpisode } from '../../text/episode-text';
import { filesNamedIn } from '../../walker/builtin/note-fields';
import { namedCommands, type CommandWords } from './command-match';
import { errorWords, quotedErrors } from './error-match';

/** `stated`: the note's author said that it applies there. `mentioned`: the note only rests on it or names it. */
export type Tie = 'stated' | 'mentioned';

export type Trigger = { tie: Tie } &
  /** With `step`, only that very text counts: a cure is often the same command with a word more. */
  (
    | { on: 'command'; words: CommandWords; step?: string }
    /** A file, a folder or a glob, relative to the repository. */
    | { on: 'file'; path: string }
    | { on: 'error'; words: string[] }
  );

/** A dead end mentions the usual commands in passing, so only a longer one is taken for the approach that failed. */
const MIN_WORDS = { note: 2, deadEnd: 3 };
/** Work that touched more files than this, or a note that rests on more, says little of any one of them. */
const FEW_FILES = { note: 2, deadEnd: 5 };
const CURED_ERROR = /failed with "(.*)"\.?$/;

export function triggersOf(note: Note): Trigger[] {
  const { kind, applies, body, files } = note;
  if (kind === 'episode') return episodeTriggers(note);
  // A rule for every task is in the briefing, and a result tells nothing of how to work.
  if (applies?.when === 'always' || kind === 'result') return [];
  const stated = (when: 'commands' | 'files') => (applies?.when === when ? applies.to : []);
  return [
    ...stated('commands')
      .flatMap(namedCommands)
      .map((words): Trigger => ({ on: 'command', tie: 'stated', words })),
    ...onFiles(stated('files'), 'stated'),
    ...onFiles(applies ? mainFiles(files, body, FEW_FILES.note) : files, 'mentioned'),
    ...(applies ? [] : [...onFiles(filesNamedIn(body), 'mentioned'), ...onQuotedCommands(body, MIN_WORDS.note)]),
    ...onQuotedErrors(body),
  ];
}

/** Of episodes, only cures and dead ends bear on the next step. */
function episodeTriggers({ applies, body, files }: Note): Trigger[] {
  const episode = parseEpisode(body);
  if (applies?.when === 'commands') {
    const error = CURED_ERROR.exec(episode?.account ?? '')?.[1];
    return [
      ...applies.to.flatMap((step) =>
        namedCommands(step).map((words): Trigger => ({ on: 'command', tie: 'stated', words, step })),
      ),
      ...(error ? [{ on: 'error', tie: 'stated', words: errorWords(error) } as const] : onQuotedErrors(body)),
    ];
  }
  if (!episode || !isDeadEnd(episode.outcome)) return [];
  return [
    ...onFiles(mainFiles(files, episode.account, FEW_FILES.deadEnd), 'mentioned'),
    ...onQuotedCommands(episode.account, MIN_WORDS.deadEnd),
    ...onQuotedErrors(body),
  ];
}

/** All the files if they are few, and otherwise those that the text names. */
function mainFiles(files: string[], text: string, few: number): string[] {
  return files.length <= few ? files : files.filter((file) => text.includes(posix.basename(file)));
}

function onFiles(paths: readonly string[], tie: Tie): Trigger[] {
  return paths.map((path) => ({ on: 'file', tie, path: path.replaceAll('\\', '/').replace(/^\.?\/|\/$/g, '') }));
}

function onQuotedCommands(text: string, minWords: number): Trigger[] {
  return Array.from(text.matchAll(/`([^`\n]+)`/g), ([, quoted = '']) => quoted)
    .flatMap(namedCommands)
    .filter((words) => words.length >= minWords)
    .map((words) => ({ on: 'command', tie: 'mentioned', words }));
}

function onQuotedErrors(text: string): Trigger[] {
  return quotedErrors(text).map((words) => ({ on: 'error', tie: 'mentioned', words }));
}
