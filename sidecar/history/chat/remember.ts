import { remember } from '../../notes/carving';
import { findNote } from '../../notes/notes';
import { sameWords } from '../../notes/wording';
import type { Result } from '../../protocol/methods';
import type { Store } from '../../store/store';
import { scrub } from '../../text/scrub';
import { termsOfWord, words } from '../../text/words';

/** Only a lower-case word is a name, so that "Note: …" and "TODO: …" do not replace each other. */
const NAMED = /^([\p{Ll}\p{Lo}\d][\p{Ll}\p{Lo}\d._-]*):\s+(\S.*)$/su;
const NAME_WORDS = 4;
const NAME_CHARS = 48;

export function rememberText(store: Store, text: string): Result<'chat/remember'> {
  const clean = scrub(text).trim();
  const [, given, body = clean] = NAMED.exec(clean) ?? [];
  const name = given ?? freeName(store, body);
  const updated = findNote(store, name) !== undefined;
  return { note: remember(store, { name, body }), updated };
}

/** A made-up name never takes the place of a note that says something else. */
function freeName(store: Store, body: string): string {
  const telling = words(body.slice(0, 1000)).filter((word) => termsOfWord(word).length > 0);
  const parts = telling
    .join(' ')
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu) ?? ['note'];
  const stem = Array.from(parts.slice(0, NAME_WORDS).join('-')).slice(0, NAME_CHARS).join('');
  for (let number = 1; ; number++) {
    const name = number === 1 ? stem : `${stem}-${number}`;
    const holder = findNote(store, name);
    if (!holder || sameWords(holder.body, body)) return name;
  }
}
