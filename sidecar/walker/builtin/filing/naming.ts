import { termsOfWord, words } from '../../../text/words';
import type { Finding } from '../finding/finding';
import { isIdentifier } from '../reading/vocabulary';
import { shortened } from '../reading/wording';
import { subjectOf } from './subject';

const NAME_WORDS = 4;
const LONGEST_NAME_CHARS = 48;
const LONGEST_DESCRIPTION_CHARS = 120;
const MOST_NUMBERED = 20;

/** Names for a new note, best first, for the caller to take the first that is free. */
export function* namesFor({ form, title, body }: Finding): Generator<string> {
  const topic = [...new Set(subjectOf(title ?? body).topic.values())];
  const rest = words(form === 'command' ? (body.split('`')[1] ?? '').replace(/^cd /, '') : body).filter(
    (word) => termsOfWord(word).length > 0 && !/^\d/.test(word),
  );
  const lead = form === 'result' ? [...topic.filter(isIdentifier).slice(0, 1), ...topic] : topic;
  const own = form === 'command' || (form === 'settlement' && title) ? [title ?? ''] : lead;
  const parts = partsOf(own.length > 0 ? own : rest).slice(0, form === 'result' ? NAME_WORDS - 1 : NAME_WORDS);
  const ending = form === 'result' ? ['fix'] : form === 'settlement' && title ? ['rule'] : [];
  const name = kebab([...parts, ...ending]);
  yield name;
  for (const extra of partsOf([...topic, ...rest])
    .filter((part) => !parts.includes(part))
    .slice(0, 3)) {
    yield kebab([...parts, extra, ...ending]);
  }
  for (let number = 2; number <= MOST_NUMBERED; number += 1) yield `${name}-${number}`;
}

function partsOf(phrases: string[]): string[] {
  const spaced = phrases.join(' ').replace(/(\p{Ll}{2})(\p{Lu}\p{Ll})/gu, '$1 $2');
  const plain = spaced
    .toLowerCase()
    .replace(/'\w*/g, '')
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC');
  return [...new Set(plain.match(/[\p{L}\p{M}\p{N}]{2,20}/gu))];
}

function kebab(parts: string[]): string {
  return Array.from(parts.join('-')).slice(0, LONGEST_NAME_CHARS).join('').replace(/-$/, '') || 'note';
}

/** The opening of a body, on one line. */
export function descriptionOf(body: string): string {
  const [first = body] = body.split(/(?<=[^.]{20}\.) (?=[A-Z])/);
  return shortened(first.replace(/\s+/g, ' ').replace(/\.$/, ''), LONGEST_DESCRIPTION_CHARS);
}
