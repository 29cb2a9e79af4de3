import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { TableChange } from '../../store/changes';
import type { Store } from '../../store/store';
import { IndexFile } from './index-file';
import { LexicalIndex } from './lexical-index';
import { dayTag, fileTag, nameTag, weightedTerms } from './note-terms';
import { searchTerms } from '../search-terms';

/** How many notes are indexed before yielding to other clients. */
const NOTES_PER_STEP = 200;
/** A transaction this large is an import. It is indexed at once, so that no prompt has to wait for that. */
const BULK_NOTES = 400;
/** The index is saved once this many notes, and this share of all, have changed. */
const SAVE_AFTER_NOTES = 400;
const SAVE_AFTER_SHARE = 0.05;

type Row = [
  id: string,
  version: string,
  name: string,
  description: string,
  body: string,
  cues: string,
  date: string,
  conversation: string | null,
  files: string[],
];

/** One JSON string is much faster to read out of SQLite than the same data as rows. */
const ROWS = `SELECT json_group_array(json_array(
    notes.id, version, name, description, body, cues, date, sources ->> '$[0].conversation', json(files))) AS json
  FROM json_each(?) AS wanted CROSS JOIN notes ON notes.id = wanted.value CROSS JOIN versions ON versions.id = version
  WHERE state = 'active' AND (kind = 'episode') = ?`;
const EPISODES = `SELECT note FROM versions WHERE kind = 'episode'`;
/** An episode that a person rewrote as another kind is a note, so the notes' index considers every id. */
const VERSIONS = `SELECT json_group_array(id) AS ids, json_group_array(version) AS versions FROM notes`;

/** Keeps a lexical index in step with a store's active notes. It loads on first use, and updates before each use. */
export class NoteIndex {
  private readonly file: IndexFile;
  private index?: LexicalIndex;
  /** Ids of notes whose entries may be out of date. */
  private readonly pending = new Set<string>();
  private unsaved = 0;

  constructor(
    private readonly store: Store,
    private readonly holds: 'notes' | 'episodes' = 'notes',
  ) {
    this.file = new IndexFile(store.file, holds === 'notes' ? 'index' : 'episode-index');
    store.onCommit((changes) => this.follow(changes));
  }

  /** Updates the index in steps, yielding between them, so that `current` need not block. */
  async ready(): Promise<void> {
    for (this.step(); this.pending.size > 0; this.step()) await yieldTurn();
  }

  current(): LexicalIndex {
    let index = this.step();
    while (this.pending.size > 0) index = this.step();
    return index;
  }

  /** Removes the copy on disk, whose words are about to be edited in the store. */
  eraseFile(): void {
    this.file.erase();
  }

  private follow(changes: TableChange[]): void {
    const rowsOf = (table: string) => changes.find((change) => change.table === table) ?? { gone: [], rows: [] };
    const notes = rowsOf('notes');
    const ids = [...notes.gone, ...notes.rows].map(([id]) => id);
    if (notes.gone.length > 0) {
      // A forgotten note's words must not stay on disk. Forgetting also edits other notes' cues, so reindex those.
      this.file.erase();
      this.unsaved = Infinity;
      for (const id of rowsOf('versions').rows.map(([, note]) => note)) ids.push(id);
    }
    if (this.index) for (const id of ids) if (typeof id === 'string') this.pending.add(id);
    if (notes.rows.length >= BULK_NOTES && this.holds === 'notes') this.step(notes.rows.length + NOTES_PER_STEP);
  }

  private step(mostNotes = NOTES_PER_STEP): LexicalIndex {
    const index = (this.index ??= this.load());
    const ids: string[] = [];
    for (const id of this.pending) if (ids.push(id) === mostNotes) break;
    const rows = ids.length === 0 ? [] : this.rowsOf(ids);
    for (const id of ids) {
      this.pending.delete(id);
      if (index.versionOf(id) !== undefined) this.unsaved++;
      index.remove(id);
    }
    for (const [id, version, name, description, body, cues, date, conversation, files] of rows) {
      const weights = weightedTerms({ name, description, body, cues });
      const tags = [dayTag(date), ...files.map(fileTag), ...Array.from(searchTerms(name), nameTag)];
      index.put({ id, version, conversation: conversation ?? '', weights, tags });
    }
    this.unsaved += rows.length;
    const due = this.pending.size === 0 && this.unsaved >= Math.max(SAVE_AFTER_NOTES, index.size * SAVE_AFTER_SHARE);
    return due ? (this.index = this.save(index)) : index;
  }

  private rowsOf(ids: string[]): Row[] {
    return JSON.parse(
      this.store.all<{ json: string }>(ROWS, [JSON.stringify(ids), this.holds === 'episodes'])[0]?.json ?? '[]',
    ) as Row[];
  }

  /** Loads the saved index if it is usable, else an empty one, and tags the notes that it lacks as pending. */
  private load(): LexicalIndex {
    const [row] = this.store.all<{ ids: string; versions: string }>(
      this.holds === 'notes' ? VERSIONS : `${VERSIONS} WHERE id IN (${EPISODES})`,
    );
    const ids = JSON.parse(row?.ids ?? '[]') as string[];
    const versions = JSON.parse(row?.versions ?? '[]') as (string | null)[];
    let index = new LexicalIndex(this.file.read(this.stamp()));
    if (ids.filter((id) => index.versionOf(id) !== undefined).length < index.size) {
      // The store's file was replaced by one that lacks some of these notes.
      this.file.erase();
      index = new LexicalIndex();
    }
    ids.forEach((id, at) => {
      if (index.versionOf(id) !== versions[at]) this.pending.add(id);
    });
    return index;
  }

  /** Returns the index to use from here on, which is a compacted copy if many notes were removed. */
  private save(index: LexicalIndex): LexicalIndex {
    const snapshot = index.snapshot();
    this.unsaved = 0;
    if (index.size >= SAVE_AFTER_NOTES) this.file.write(this.stamp(), snapshot);
    return index.removed > index.size * SAVE_AFTER_SHARE ? new LexicalIndex(snapshot) : index;
  }

  /** Invalidates the saved index when a note is forgotten, the only time that existing versions are edited. */
  private stamp(): string {
    return String(this.store.count('SELECT count(*) FROM tombstones'));
  }
}
