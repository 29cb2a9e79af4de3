import { termsOfWord, words } from '../../../text/words';
import type { NoteCandidate } from '../finding/finding';
import { toolOf } from '../finding/shell';
import { anyOf } from '../reading/phrases';
import { shortened } from '../reading/wording';
import { subjectOf } from './subject';

const NAME_WORDS = 4;
const LONGEST_NAME_CHARS = 48;
const LONGEST_DESCRIPTION_CHARS = 120;
const MOST_NUMBERED = 20;
/** A name outlives the product that fills a role, so it is made from the role. */
const CHANGEABLE =
  /(?<=^(?:We use|Use) )[A-Z]\w+ for (?=\w+ \w)|(?<= (?:handled by|go(?:es)? to|sent through)) [A-Z]\w+\.$/;
const NAMES_NO_THING = new RegExp(
  `^${anyOf(`[a-z]{3,}[^e]ed, [a-z]{3,}[^bp]ly, adding, runs?, lives?, stays?, go(?:es)?, comes?, talks?, takes?, gets?,
    control, treat, refer, means?, allows?, owns?, shares?, written, built, kept, proper, even, think, first, well,
    happens?, listens?, rely, sent, taken, within, available, touch, edit, anything, everything, last, already, look,
    acceptable, possible, several, different, https?, rule`)}$`,
  'i',
);

/** Names for a new note, best first, for the caller to take the first that is free. */
export function* namesFor({ form, title, body }: NoteCandidate): Generator<string> {
  const topic = form === 'command' ? toolsIn(body) : namingWords(title ?? body);
  const rest = words(form === 'command' ? (body.split('`')[1] ?? '').replace(/^cd /, '') : body).filter(
    (word) => termsOfWord(word).length > 0 && !/^\d/.test(word) && !/^(?:run|source)$|activate$/.test(word),
  );
  const own = form === 'command' || (form === 'settlement' && title) ? [title ?? ''] : topic;
  const ending =
    form === 'result' ? ['fix'] : form === 'design' ? ['design'] : form === 'settlement' && title ? ['rule'] : [];
  const parts = partsOf(own.length > 0 ? own : rest).slice(
    0,
    ending.length > 0 && form !== 'settlement' ? NAME_WORDS - 1 : NAME_WORDS,
  );
  const name = kebab([...parts, ...ending]);
  yield name;
  for (const extra of partsOf([...topic, ...rest])
    .filter((part) => !parts.includes(part))
    .slice(0, 3)) {
    yield kebab([...parts, extra, ...ending]);
  }
  for (let number = 2; number <= MOST_NUMBERED; number += 1) yield `${name}-${number}`;
}

/** What tells one command for a job from another: its folder, or else its tool. */
function toolsIn(body: string): string[] {
  const command = body.split('`')[1] ?? '';
  return [/^cd (\S+)/.exec(command)?.[1] ?? toolOf(command)];
}

/** The words of a subject that name things. A subject left with one takes the words that follow it in the text. */
function namingWords(text: string): string[] {
  const topic = [...new Set(subjectOf(text.replace(CHANGEABLE, '')).topic.values())];
  const things = topic.filter((word) => !NAMES_NO_THING.test(word));
  const [only] = things;
  if (only === undefined) return topic;
  if (things.length > 1 || topic.length === 1) return things;
  const all = words(text);
  const from = all.indexOf(only);
  const end = all.findIndex((word, at) => at > from && (termsOfWord(word).length === 0 || NAMES_NO_THING.test(word)));
  const phrase = from < 0 ? [] : all.slice(from, end < 0 ? undefined : end);
  return phrase.length > 1 ? phrase : topic;
}

function partsOf(phrases: string[]): string[] {
  const spaced = phrases.join(' ').replace(/(?<=(?:^| )\p{Ll}\p{L}*)(?=\p{Lu}\p{Ll})/gu, ' ');
  const plain = spaced
    .toLowerCase()
    .replace(/'\w*/g, '')
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC');
  return [...new Set(plain.match(/[\p{L}\p{M}\p{N}]{2,20}/gu))].filter((part) => !/^(?:is|has|get|to|of)$/.test(part));
}

function kebab(parts: string[]): string {
  return Array.from(parts.join('-')).slice(0, LONGEST_NAME_CHARS).join('').replace(/-$/, '') || 'note';
}

/** The opening of a body, on one line. */
export function descriptionOf(body: string): string {
  const [first = body] = body.split(/(?<=[^.]{20}\.) (?=[A-Z])/);
  return shortened(first.replace(/\s+/g, ' ').replace(/\.$/, ''), LONGEST_DESCRIPTION_CHARS);
}
