/** Works out a new note's name, files and scope from its own words. */

import { FILLER_WORDS } from '../../notes/same-subject';
import type { Applies } from '../../protocol/notes';
import { categoryOf } from '../../text/known-tools';
import { termsOfWord, words } from '../../text/words';
import type { StatedSentence } from './statements';
import { withSlashedPaths } from '../../text/windows-forms';

const NAME_WORDS = 4;
const MAX_NAME_CHARS = 48;
const MAX_SUBJECTS = 6;
const UNINFORMATIVE = new Set(
  `${FILLER_WORDS} uses using want like hate decided agreed moved switched going forward go ever every sure make need needs
    really basically actually one let let's try already told chose get rid`.split(/\s+/),
);

/** A file or folder that a rule is about working in: "never edit gen/api.ts", "in web/, use tabs". */
const GOVERNED_PATH =
  /\b(?:edit|touch|modify|change|in|inside|under) [`@]?((?:[\w.*-]+\/)+(?:[\w*-]+(?:\.[\w-]+)*)?)/gi;
const PLACES_FILES =
  /\b(?:put|place|create|add|keep|write|store|save|go(?:es)?|lives?|belongs?)\b.* (?:in|inside|under) [`@]?\S*\//i;

/** A name for the subject, which outlives a change of value: "package-manager" for "Use pnpm, not npm". */
export function nameFor(body: string): string {
  const parts = subjectWords(body.replace(/`[^`]* [^`]*`/g, '')).flatMap(
    (word) =>
      (categoryOf(word) ?? word)
        .toLowerCase()
        .replace(/'.*/, '')
        .match(/[\p{L}\p{M}\p{N}]{2,}/gu) ?? [],
  );
  const name = [...new Set(parts)].slice(0, NAME_WORDS).join('-');
  return Array.from(name).slice(0, MAX_NAME_CHARS).join('').replace(/-$/, '') || 'note';
}

function subjectWords(body: string): string[] {
  return words(body).filter(
    (word) => termsOfWord(word).length > 0 && !/^\d/.test(word) && !UNINFORMATIVE.has(word.toLowerCase()),
  );
}

/**
 * A rule holds in every conversation, unless it is about the paths that it names or about one feature. A rule on where
 * new files go is needed before any of them is touched, so it holds everywhere too.
 */
export function appliesOf({ kind, body, narrow }: StatedSentence): Applies {
  const commands = Array.from(body.matchAll(/`([^`]+)`/g), ([, command = '']) => command);
  if (kind === 'procedure' && commands.length > 0) return { when: 'commands', to: commands };
  const isRule = kind === 'constraint' || kind === 'preference';
  const slashed = withSlashedPaths(body);
  const paths = Array.from(slashed.matchAll(GOVERNED_PATH), ([, path = '']) => path);
  if (isRule && paths.length > 0 && !PLACES_FILES.test(slashed)) return { when: 'files', to: paths };
  if (isRule && !narrow) return { when: 'always', to: [] };
  return { when: 'subjects', to: [...new Set(subjectWords(body))].slice(0, MAX_SUBJECTS) };
}

/** The repository paths that a body mentions. */
export function filesNamedIn(body: string): string[] {
  return withSlashedPaths(body).match(/(?<![\w/.:@-])(?:[\w-][\w.-]*\/)+[\w-]+(?:\.[\w-]+)*\.[a-z]{1,5}\b/g) ?? [];
}
