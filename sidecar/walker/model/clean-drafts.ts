import { terms, termsOfWord, words } from '../../text/words';
import type { NoteDraft, KnownNote, Turn } from '../distiller';
import { textOf } from '../turns';

const MAX_NAME_CHARS = 60;
const NAME_WORDS = 6;

/** Corrects the usual mistakes of small models: copying known notes back, repeating a note, and naming one badly. */
export function cleanDrafts(drafts: NoteDraft[], known: KnownNote[], turns: Turn[]): NoteDraft[] {
  const distinct = new Map(drafts.map((draft) => [`${draft.name}\n${draft.body}`, draft]));
  return withoutCopies([...distinct.values()], known, turns).map((proposed) => {
    const draft = withScope(proposed, known);
    // A carve keeps its name, so a draft that would replace one is a suggestion for it.
    const carve = known.find(({ name, author }) => author !== 'walker' && draft.replaces?.includes(name));
    if (carve) return { ...draft, name: carve.name, replaces: undefined };
    return known.some(({ name }) => name === draft.name) ? draft : { ...draft, name: betterName(draft) };
  });
}

/** A rule whose model did not say when it applies keeps its earlier scope, or takes one from its files. */
function withScope(draft: NoteDraft, known: KnownNote[]): NoteDraft {
  const { name, kind, applies, files = [] } = draft;
  const isUnscopedRule = !applies && (kind === 'preference' || kind === 'constraint');
  if (!isUnscopedRule || known.some((note) => note.name === name && note.applies)) return draft;
  return { ...draft, applies: { when: files.length > 0 ? 'files' : 'always', to: files } };
}

/**
 * Replaces a name that is a whole sentence, or just the note's kind, since notes named "fact" would overwrite each
 * other.
 */
function betterName({ name, kind, body }: NoteDraft): string {
  if (name.toLowerCase() === kind) return shortName(body);
  return name.length > MAX_NAME_CHARS && name.includes(' ') ? shortName(name) : name;
}

/**
 * Drops drafts that only repeat a known note, unless the turns contain at least half of their terms. Saving one would
 * give the note the date, sources and cues of unrelated turns.
 */
function withoutCopies(drafts: NoteDraft[], known: KnownNote[], turns: Turn[]): NoteDraft[] {
  const wordings = new Set(known.map(({ body }) => terms(body).join(' ')));
  const said = new Set(terms(textOf(turns)));
  return drafts.filter(({ body, replaces }) => {
    if (replaces?.length) return true;
    const own = terms(body);
    return !wordings.has(own.join(' ')) || own.filter((term) => said.has(term)).length >= own.length / 2;
  });
}

function shortName(sentence: string): string {
  const contentWords = words(sentence).filter((word) => termsOfWord(word).length > 0);
  return contentWords.slice(0, NAME_WORDS).join('-').toLowerCase() || sentence;
}
