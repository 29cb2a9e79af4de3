import type { NoteSource } from '../protocol/notes';
import type { Store } from '../store/store';
import {
  decodeSketch,
  hashedStatementOf,
  hasNewValue,
  shareIn,
  similarity,
  sketchOf,
  type Sketch,
  type TextSketch,
} from './sketch';
import { changesValue, countAgreed, reverses, sameStatement, sentencesOf, type Statement } from './statement';
import { messageKeysOf, nameHash, type Tombstone } from './tombstones';

/** How similar a text must be to count as a forgotten note: in general, and when it cites the same messages. */
const MIN_SIMILARITY = 0.8;
const MIN_SIMILARITY_SAME_TURNS = 0.3;
/** How much of a forgotten note a sentence must hold to give it away: in general, and in the note's own messages. */
const MIN_QUOTED_SHARE = 0.7;
const MIN_QUOTED_SHARE_SAME_TURNS = 0.3;
/** A sentence with fewer claims names a subject, and is no quotation. */
const MIN_QUOTED_CLAIMS = 3;
const PLACEHOLDER = '[forgotten]';

interface ForgottenVersion {
  nameHash: string;
  sketch: Sketch;
  messages: ReadonlySet<string>;
}

/** Recognises what forgotten notes stated. Their names and subjects stay free. It reads the tombstones once. */
export class Forgotten {
  private readonly versions: ForgottenVersion[];
  private readonly stores: Store[];
  /** Changes whenever more is forgotten, since tombstones only grow. */
  readonly edition: string;

  constructor(...stores: Store[]) {
    this.stores = stores;
    this.edition = editionOf(stores);
    type Row = Record<'nameHash' | 'sketches' | 'messages', string>;
    this.versions = stores
      .flatMap((store) => store.all<Row>('SELECT name_hash AS nameHash, sketches, messages FROM tombstones'))
      .flatMap((row) => {
        const messages = new Set(JSON.parse(row.messages) as string[]);
        return row.sketches.split(' ').map((one) => ({ ...row, sketch: decodeSketch(one), messages }));
      });
  }

  /** Itself, or a new one if more has been forgotten since it was made. */
  refreshed(): Forgotten {
    return editionOf(this.stores) === this.edition ? this : new Forgotten(...this.stores);
  }

  /** True when a note states what a forgotten one did. One from the same messages may be worded more freely. */
  includes({ name = '', body, sources = [] }: { name?: string; body: string; sources?: NoteSource[] }): boolean {
    if (this.versions.length === 0) return false;
    const [text, cited, hash] = [sketchOf(body), messageKeysOf(sources), nameHash(name)];
    return this.versions.some((version) => states(text, cited, hash === version.nameHash, version));
  }

  /** A note's body without the sentences that state a forgotten note. */
  removeFrom(body: string): string {
    const kept = sentencesOf(body).filter((sentence) => !this.includes({ body: sentence }));
    return kept.join('').trim();
  }

  /** Free text, with `placeholder` for each sentence that gives away a forgotten note. */
  hideIn(text: string, sources: NoteSource[], placeholder = PLACEHOLDER): string {
    if (this.versions.length === 0) return text;
    const cited = messageKeysOf(sources);
    const versions = this.versions.map(({ sketch, messages }) => ({
      sketch,
      sameTurns: cited.some((message) => messages.has(message)),
    }));
    const shown = sentencesOf(text).map((sentence) => {
      const said = hashedStatementOf(sentence);
      let whole: TextSketch | undefined;
      const hidden = versions.some(({ sketch, sameTurns }) =>
        sketch.statement.size === 0
          ? shareIn(sketch, (whole ??= sketchOf(sentence))) >= minQuotedShare(sameTurns)
          : givesAway(said, sketch.statement, sameTurns),
      );
      return hidden ? placeholder + sentence.slice(sentence.trimEnd().length) : sentence;
    });
    return shown.join('');
  }
}

function editionOf(stores: Store[]): string {
  const sql = 'SELECT total(length(sketches) + length(messages)) FROM tombstones';
  return String(stores.reduce((sum, store) => sum + store.count(sql), 0));
}

/**
 * Whether a note is the one that a tombstone of its name stands for. Another store may hold that note under another id,
 * or have filed it in other words.
 */
export function isTombstoneOf(
  { id, sketches, messages }: Tombstone,
  note: { id: string; versions: { body: string; sources: NoteSource[] }[] },
): boolean {
  if (id === note.id) return true;
  const forgotten = sketches.map((one) => ({ sketch: decodeSketch(one), messages: new Set(messages) }));
  return note.versions.some(({ body, sources }) => {
    const [text, cited] = [sketchOf(body), messageKeysOf(sources)];
    return forgotten.some((version) => states(text, cited, true, version));
  });
}

/** Whether a text, which cites some messages, states what a forgotten version did. */
function states(
  text: TextSketch,
  cited: string[],
  hasSameName: boolean,
  { sketch, messages }: Omit<ForgottenVersion, 'nameHash'>,
): boolean {
  if (!cited.some((message) => messages.has(message))) return restates(text, sketch);
  const saidNothingSince = messages.has(cited.at(-1) ?? '');
  if (changesValue(text.statement, sketch.statement)) return false;
  if (saidNothingSince && hasSameName) return true;
  if (!saidNothingSince && departsFrom(text, sketch)) return false;
  return similarity(text, sketch) >= MIN_SIMILARITY_SAME_TURNS || restates(text, sketch);
}

function departsFrom(text: TextSketch, forgotten: Sketch): boolean {
  if (forgotten.statement.size === 0) return hasNewValue(text, forgotten);
  return reverses(text.statement, forgotten.statement) || changesValue(text.statement, forgotten.statement);
}

function restates(text: TextSketch, forgotten: Sketch): boolean {
  if (sameStatement(text.statement, forgotten.statement)) return true;
  return similarity(text, forgotten) >= MIN_SIMILARITY && !departsFrom(text, forgotten);
}

const minQuotedShare = (sameTurns: boolean) => (sameTurns ? MIN_QUOTED_SHARE_SAME_TURNS : MIN_QUOTED_SHARE);

/** A sentence gives a note away when it holds most of the note, or is itself mostly a part of the note. */
function givesAway(said: Statement, note: Statement, sameTurns: boolean): boolean {
  const shared = [...said.keys()].filter((term) => note.has(term));
  if (shared.length === 0) return false;
  if (sameTurns && shared.some((term) => note.get(term)?.value)) return true;
  if (changesValue(said, note) && [...note].some(([term, { value }]) => value && !said.has(term))) return false;
  if (shared.length >= Math.max(2, note.size * minQuotedShare(sameTurns)) || sameStatement(said, note)) return true;
  return countAgreed(said, note) >= Math.max(MIN_QUOTED_CLAIMS, said.size * MIN_QUOTED_SHARE);
}
