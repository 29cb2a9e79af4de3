import type { TableChange } from '../../store/changes';
import type { Store } from '../../store/store';
import { IndexFile } from './index-file';
import { LexicalIndex } from './lexical-index';
import { dayTag, fileTag, nameTag, weightedTerms } from './note-terms';
import { searchTerms } from '../search-terms';
import { giveWay, runAtOnce, runInSlices, type Steps } from '../../system/time-slices';

const NOTES_PER_STEP = 50;
const IDS_PER_STEP = 1000;
/** So many changes are an import. They are indexed in the background, so that no prompt has to wait for that. */
const BULK_NOTES = 100;
/** However late it is, a prompt waits for this many notes to be indexed. */
const LEAST_SEARCHED_NOTES = 500;
/** An index of more notes than this is saved in the background. */
const SAVED_AT_ONCE_NOTES = 2000;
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
const EPISODES = `id IN (SELECT note FROM versions WHERE kind = 'episode')`;
/** An episode that a person rewrote as another kind is a note, so the notes' index considers every id. Latest first. */
const versionsPage = (condition: string) => `SELECT json_group_array(json_array(id, version)) AS json
  FROM (SELECT id, version FROM notes WHERE ${condition} ORDER BY id DESC LIMIT ${IDS_PER_STEP})`;

/** What a search needs of an index. */
export interface SearchableIndex {
  /** Updates the index in slices, so that `current` need not block. */
  ready(): Promise<void>;
  current(): LexicalIndex;
}

/** Keeps a lexical index in step with a store's active notes. It loads on first use, and updates before each use. */
export class NoteIndex implements SearchableIndex {
  private readonly file: IndexFile;
  private index = new LexicalIndex();
  private loaded = false;
  private loading?: Steps;
  /** Ids of notes that have changed since the store was opened, and whose entries may be out of date. */
  private readonly pending = new Set<string>();
  /** Ids of notes that the saved index lacked, and of those that another build indexed. The next is last. */
  private missing: string[] = [];
  private outdated: string[] = [];
  private unsaved = 0;
  /** Counts of changes, by which a save in the background learns that it has been overtaken. */
  private readonly counts = { updates: 0, erasures: 0 };
  private readonly running = new Map<'update' | 'save', Steps>();

  constructor(
    private readonly store: Store,
    private readonly holds: 'notes' | 'episodes' = 'notes',
  ) {
    this.file = new IndexFile(store.file, holds === 'notes' ? 'index' : 'episode-index');
    store.onCommit((changes) => this.follow(changes));
  }

  ready(): Promise<void> {
    return runInSlices(this.update(() => true));
  }

  current(): LexicalIndex {
    runAtOnce(this.update(() => true));
    return this.index;
  }

  /**
   * The index for a prompt that cannot wait for it to be built. That goes on in the background, latest notes first, and
   * after `waitMs` the prompt searches what there is.
   */
  within(waitMs: number): SearchableIndex {
    const until = performance.now() + waitMs;
    return {
      ready: async () => {
        await runInSlices(
          this.update(() => this.isPartial() && (this.index.size < LEAST_SEARCHED_NOTES || performance.now() < until)),
        );
        if (this.missing.length + this.outdated.length > 0) this.updateInBackground();
      },
      current: () => {
        runAtOnce(this.update(() => false));
        return this.index;
      },
    };
  }

  isPartial(): boolean {
    return this.missing.length > 0;
  }

  /** Call it before the store closes, or a short-lived sidecar would index the same notes at every start. */
  finishSaving(): void {
    const saving = this.running.get('save');
    if (saving) runAtOnce(saving);
  }

  /** Removes the copy on disk, whose words are about to be edited in the store. */
  eraseFile(): void {
    this.counts.erasures++;
    this.file.erase();
  }

  private follow(changes: TableChange[]): void {
    const rowsOf = (table: string) => changes.find((change) => change.table === table) ?? { gone: [], rows: [] };
    const notes = rowsOf('notes');
    const ids = [...notes.gone, ...notes.rows].map(([id]) => id);
    if (notes.gone.length > 0) {
      // A forgotten note's words must not stay on disk. Forgetting also edits other notes' cues, so reindex those.
      this.eraseFile();
      this.unsaved = Infinity;
      for (const id of rowsOf('versions').rows.map(([, note]) => note)) ids.push(id);
    }
    for (const id of ids) if (typeof id === 'string') this.pending.add(id);
    if (this.pending.size >= BULK_NOTES) this.updateInBackground();
  }

  private updateInBackground(): void {
    this.inBackground(
      'update',
      this.update(() => true),
    );
  }

  /** It fails if the store is closed meanwhile. Any other failure is met again by the next search. */
  private inBackground(job: 'update' | 'save', steps: Steps): void {
    if (this.running.has(job)) return;
    this.running.set(job, steps);
    void giveWay()
      .then(() => runInSlices(steps))
      .catch(() => undefined)
      .finally(() => this.running.delete(job));
  }

  /** Loads the index and applies every change. It goes on to the notes that it lacks for as long as `build` says. */
  private *update(build: () => boolean): Steps {
    while (!this.loadStep()) yield;
    for (let ids; (ids = this.nextIds(build())).length > 0;) {
      this.put(ids);
      yield;
    }
    if (!this.isSaveDue()) return;
    if (this.index.size <= SAVED_AT_ONCE_NOTES) runAtOnce(this.save());
    else this.inBackground('save', this.save());
  }

  /** All callers share one load. If it fails, the next starts afresh. Returns true once it is done. */
  private loadStep(): boolean {
    if (this.loaded) return true;
    const loading = this.loading ?? this.load();
    this.loading = undefined;
    this.loaded = loading.next().done === true;
    this.loading = loading;
    return this.loaded;
  }

  private nextIds(build: boolean): string[] {
    const ids: string[] = [];
    for (const id of this.pending) if (ids.push(id) === NOTES_PER_STEP) break;
    if (ids.length > 0 || !build) return ids;
    // A note that changed since the load has been indexed already.
    while (this.isPartial()) {
      const lacking = this.missing.splice(-NOTES_PER_STEP).filter((id) => this.index.versionOf(id) === undefined);
      if (lacking.length > 0) return lacking;
    }
    return this.outdated.splice(-NOTES_PER_STEP);
  }

  private put(ids: string[]): void {
    const { index } = this;
    const rows = this.rowsOf(ids);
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
    this.counts.updates++;
  }

  private rowsOf(ids: string[]): Row[] {
    return JSON.parse(
      this.store.all<{ json: string }>(ROWS, [JSON.stringify(ids), this.holds === 'episodes'])[0]?.json ?? '[]',
    ) as Row[];
  }

  /** Loads the saved index if it is usable, and lists the notes that have to be indexed. */
  private *load(): Steps {
    const saved = yield* this.file.read(this.stamp());
    const index = saved ? yield* LexicalIndex.from(saved) : new LexicalIndex();
    const [missing, kept]: [string[], string[]] = [[], []];
    let unseen = index.size;
    for (const page of this.versionPages()) {
      for (const [id, version] of page) {
        const indexed = index.versionOf(id);
        if (indexed !== undefined) unseen--;
        if (indexed !== version) index.remove(id);
        (indexed === version ? kept : missing).push(id);
      }
      yield;
    }
    if (unseen > 0) {
      // The store's file was replaced by one that lacks some of these notes.
      this.eraseFile();
      this.missing = missing.concat(kept).sort();
    } else {
      this.index = index;
      this.missing = missing.reverse();
      this.outdated = saved?.fromOtherBuild ? kept.reverse() : [];
    }
  }

  private *versionPages(): Generator<[id: string, version: string | null][]> {
    const wanted = this.holds === 'notes' ? 'TRUE' : EPISODES;
    for (let before: string | undefined; ;) {
      const sql = versionsPage(before === undefined ? wanted : `id < ? AND ${wanted}`);
      const [row] = this.store.all<{ json: string }>(sql, before === undefined ? [] : [before]);
      const page = JSON.parse(row?.json ?? '[]') as [string, string | null][];
      yield page;
      if (page.length < IDS_PER_STEP) return;
      before = page.at(-1)?.[0];
    }
  }

  private isSaveDue(): boolean {
    const isBuilt = this.missing.length + this.outdated.length === 0;
    return isBuilt && this.unsaved >= Math.max(SAVE_AFTER_NOTES, this.index.size * SAVE_AFTER_SHARE);
  }

  /** It also replaces the index with a compacted copy, if many notes were removed. */
  private *save(): Steps {
    // A forgotten note may still be in the index.
    while (this.pending.size > 0) {
      this.put(this.nextIds(false));
      yield;
    }
    const { index, counts } = this;
    const [before, stamp] = [{ ...counts }, this.stamp()];
    this.unsaved = 0;
    const snapshot = yield* index.snapshot();
    const isWanted = () => counts.erasures === before.erasures && this.stamp() === stamp;
    if (snapshot.ids.length >= SAVE_AFTER_NOTES) yield* this.file.write(stamp, snapshot, isWanted);
    if (index.removed <= index.size * SAVE_AFTER_SHARE) return;
    const compacted = yield* LexicalIndex.from(snapshot);
    if (counts.updates === before.updates) this.index = compacted;
  }

  /** Invalidates the saved index when a note is forgotten, the only time that existing versions are edited. */
  private stamp(): string {
    return String(this.store.count('SELECT count(*) FROM tombstones'));
  }
}
