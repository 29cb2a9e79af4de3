import { remember } from '../../notes/save-carve';
import { findNote } from '../../notes/note-storage';
import { sameWords } from '../../notes/note-text';
import type { Result } from '../../protocol/methods';
import type { Store } from '../../store/store';
import { scrub } from '../../text/scrub';
import { termsOfWord, words } from '../../text/words';

/** Only a lower-case word is a name, so that "Note: …" and "TODO: …" do not replace each other. */
const NAME_AND_BODY = /^([\p{Ll}\p{Lo}\d][\p{Ll}\p{Lo}\d._-]*):\s+(\S.*)$/su;
const NAME_WORDS = 4;
const NAME_CHARS = 48;

/** Saves the text of `/remember`, which is either "name: body" or a body alone. */
export function rememberText(store: Store, text: string): Result<'chat/remember'> {
  const clean = scrub(text).trim();
  const [, explicitName, body = clean] = NAME_AND_BODY.exec(clean) ?? [];
  const name = explicitName ?? generateName(store, body);
  const replaced = findNote(store, name)?.body;
  return { note: remember(store, { name, body }), replaced };
}

/** Makes a name from the body's first words, numbered so that it never replaces a note that says something else. */
function generateName(store: Store, body: string): string {
  const keywords = words(body.slice(0, 1000)).filter((word) => termsOfWord(word).length > 0);
  const parts = keywords
    .join(' ')
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu) ?? ['note'];
  const stem = Array.from(parts.slice(0, NAME_WORDS).join('-')).slice(0, NAME_CHARS).join('');
  for (let number = 1; ; number++) {
    const name = number === 1 ? stem : `${stem}-${number}`;
    const existing = findNote(store, name);
    if (!existing || sameWords(existing.body, body)) return name;
  }
}
