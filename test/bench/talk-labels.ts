/** The labels of the real conversations in `$WAYMARK_DATA/talks`. */
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { dataPath } from '../support/data';
import { readLines } from './recall-support';

const MAX_STATING_CHARS = 700;

/** A lasting fact that the person gave. `until` is set if they later reversed it. */
export interface Label {
  firm: boolean;
  until?: unknown;
  /** A text states the fact when it holds a substring from each group. */
  keys: string[][];
  /** The later prompts that needed it, by conversation and line number. */
  needed?: [string, number][];
}

export const talkProjects = () =>
  readdirSync(dataPath('talks')).filter((folder) => existsSync(dataPath('talks', `${folder}.labels.jsonl`)));

export const labelsOf = (folder: string): Label[] => readLines(`${folder}.labels.jsonl`);

export const states = (text: string, { keys }: Label) =>
  text.length <= MAX_STATING_CHARS && keys.every((group) => group.some((key) => text.toLowerCase().includes(key)));

/** Each prompt of one conversation that needed an earlier fact, with that fact. */
export function needsIn(folder: string, name: string): { prompt: string; label: Label }[] {
  const records = readLines(join(folder, name));
  return labelsOf(folder).flatMap((label) =>
    (label.needed ?? [])
      .filter(([talk]) => `${talk}.jsonl` === name)
      .map(([, line]) => {
        const content = records[line - 1].content ?? records[line - 1].message.content;
        const text = typeof content === 'string' ? content : content.map((part) => part.text ?? '').join('\n');
        return { prompt: text.slice(0, 20_000) || 'go on', label };
      }),
  );
}
