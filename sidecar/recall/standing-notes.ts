import { notesWhere } from '../notes/note-storage';
import type { Note } from '../protocol/notes';
import type { Hit } from '../protocol/recall';
import { compareText } from '../text/compare';
import type { IndexedStore } from '../ranking/corpus';

/** Far more than a block holds. */
const MAX_READ = 400;
/** More than the spare room of a briefing holds. */
const MAX_SCOPED = 32;

/** Whether a note is a general rule. Its author's word counts, and without that, its kind and whether it names files. */
export function appliesToAnyTask({ kind, files, applies }: Note): boolean {
  return applies ? applies.when === 'always' : files.length === 0 && (kind === 'preference' || kind === 'constraint');
}

/** The versions that may be general rules. Each half is answered from an index. */
const GENERAL_VERSIONS = `SELECT id FROM versions WHERE applies ->> 'when' = 'always'
  UNION ALL SELECT id FROM versions WHERE kind IN ('preference', 'constraint') AND files = '[]' AND applies IS NULL`;

const rankOf = ({ pinned, author }: Note) => (pinned ? 0 : author === 'walker' ? 2 : 1);

/** Pinned notes first, then carves, then the rules that most conversations have stated, then the latest. */
export function standingNotes(stores: readonly IndexedStore[], which: 'pinned' | 'all'): Hit[] {
  const active = `state = 'active' ORDER BY author = 'walker', json_array_length(sources) DESC, date DESC LIMIT ${MAX_READ}`;
  return stores
    .flatMap(({ store, scope }) => {
      const pinned = notesWhere(
        store,
        `notes.id IN (SELECT id FROM notes WHERE pinned) AND kind != 'episode' AND ${active}`,
      );
      const rules =
        which === 'all' ? notesWhere(store, `versions.id IN (${GENERAL_VERSIONS}) AND NOT pinned AND ${active}`) : [];
      return [...pinned, ...rules.filter(appliesToAnyTask)].map((note) => ({ ...note, scope, score: 0 }));
    })
    .sort(
      (a, b) =>
        rankOf(a) - rankOf(b) ||
        b.sources.length - a.sources.length ||
        compareText(b.date, a.date) ||
        compareText(a.name, b.name),
    );
}

/**
 * The walker's notes for some files, commands or subjects, to fill a briefing's spare room: those that most conversations
 * have stated, then the latest. A note that a person wrote or narrowed keeps to the scope that they gave it.
 */
export function scopedNotes({ store, scope }: IndexedStore): Hit[] {
  const latest = `SELECT id FROM versions WHERE applies ->> 'when' != 'always' ORDER BY date DESC LIMIT ${MAX_READ}`;
  return notesWhere(
    store,
    `versions.id IN (${latest}) AND state = 'active' AND author = 'walker' AND NOT pinned
      AND kind NOT IN ('episode', 'result') ORDER BY json_array_length(sources) DESC, date DESC, name LIMIT ${MAX_SCOPED}`,
  ).map((note) => ({ ...note, scope, score: 0 }));
}
