import { readFileSync } from 'node:fs';
import { WaymarkError } from '../protocol/errors';
import { readIfPresent } from '../system/files';
import { applyChanges } from './changes';
import type { Database } from './database';
import { readJournal, type Journal } from './journal';
import type { StoreLayout } from './layout';
import { setAside } from './set-aside';
import { formatOf, isIntact, markOf, initialiseEmpty } from './snapshot';

/** The steps that build a store's tables. A store that has had the first N is of format N. A released step never changes. */
export type Migrations = readonly (string | ((db: Database) => void))[];

export interface LoadOptions {
  layout: StoreLayout;
  migrations: Migrations;
  open: (image?: Buffer) => Database;
  /**
   * True for a file that the user names and may delete or replace. If a store in the home is missing, it is rebuilt.
   */
  portable: boolean;
  /** The snapshot and its checksum, if they have been read since the lock was taken. */
  read?: { image: Buffer; checksum: string };
}

export interface LoadedStore {
  db: Database;
  /** The number of the last transaction. */
  number: number;
  /** The base of the journal on disk, and its size. */
  base: string;
  journalBytes: number;
  snapshotBytes: number;
  /** True when the snapshot alone lacks some transaction. */
  snapshotStale: boolean;
  /**
   * What must be written before the journal accepts another record. `rewrite` also replaces the fallback files, so that
   * no old data remains. `adopt` creates them for a snapshot that came without a journal, and leaves that unchanged.
   */
  pendingWrite?: 'snapshot' | 'rewrite' | 'adopt';
}

export function refuseNewer(file: string, format: number | undefined, migrations: Migrations): void {
  if (format === undefined || format <= migrations.length) return;
  throw new WaymarkError(
    'store-too-new',
    `${file} is in format ${format}, and this Waymark reads up to format ${migrations.length}. ` +
      'It was left untouched. Update Waymark to open it.',
  );
}

/**
 * Loads a snapshot, replays its journal and runs any migrations. A damaged snapshot is rebuilt from the previous one.
 */
export function loadStore(options: LoadOptions): LoadedStore {
  const { layout, migrations, portable, read } = options;
  const image = read?.image ?? readIfPresent(layout.snapshot) ?? Buffer.alloc(0);
  const journal = readJournal(layout.journal);
  refuseNewer(layout.snapshot, formatOf(image), migrations);
  refuseNewer(layout.snapshot, journal?.header?.format, migrations);
  if (isIntact(image, read?.checksum)) return replay(options, image, journal ? [journal] : [], false);

  const previous = readIfPresent(layout.previousSnapshot);
  if (image.length === 0 && (portable || !previous)) return replay(options, undefined, journal ? [journal] : [], false);
  if (!previous || !isIntact(previous)) {
    throw new WaymarkError(
      'store-damaged',
      `${layout.snapshot} fails its checksum, and there is no earlier snapshot to rebuild it from. ` +
        'It was left untouched. Restore it from a backup, or move it away to start afresh.',
    );
  }
  refuseNewer(layout.snapshot, formatOf(previous), migrations);
  const journals = [readJournal(layout.previousJournal), journal].filter((one) => one !== undefined);
  const what = 'The snapshot was damaged or missing. The store was rebuilt from the previous one and the journals.';
  const loaded = replay(options, previous, journals, true);
  const creationInterrupted = image.length === 0 && loaded.number === 0;
  if (!creationInterrupted) setAside(layout, layout.snapshot, image, what, journals.length < 2);
  return loaded;
}

function replay(
  options: LoadOptions,
  image: Buffer | undefined,
  journals: Journal[],
  rebuilding: boolean,
): LoadedStore {
  const { layout, migrations } = options;
  const db = options.open(image);
  try {
    if (!image) initialiseEmpty(db);
    const mark = markOf(db);
    const lineage = new Set(image ? [mark.id, mark.parent] : []);
    let number = mark.number;
    let rewrite = rebuilding || !image;
    let last: Journal | undefined;

    for (const journal of journals) {
      const { header } = journal;
      const follows = header ? lineage.has(header.base) || (rebuilding && lineage.has(header.parent)) : !!image;
      if (!follows) {
        if (journal.path === layout.journal && journal.records.length > 0) {
          const what = 'The store file was replaced or removed, so the journal of the earlier one was not replayed.';
          setAside(layout, journal.path, readFileSync(journal.path), what, true);
        }
        continue;
      }
      last = journal;
      if (header) {
        lineage.add(header.base);
        migrate(db, migrations.slice(0, header.format));
      }
      const records = journal.records.filter((record) => record.number > number);
      const contiguous = records.every((record, index) => record.number === number + index + 1);
      applyChanges(
        db,
        records.map((record) => record.changes),
      );
      number = records.at(-1)?.number ?? number;
      const damaged = reportDamage(layout, journal, contiguous);
      rewrite ||= damaged || journal.records.some((record) => record.erase);
    }

    const migrated = migrate(db, migrations);
    const stale = migrated || last?.header?.base !== mark.id || last.header.format !== migrations.length;
    return {
      db,
      number,
      base: (rebuilding ? journals.at(-1) : last)?.header?.base ?? mark.id,
      journalBytes: last?.sizeBytes ?? 0,
      snapshotBytes: image?.length ?? 0,
      snapshotStale: number > mark.number,
      pendingWrite: rewrite ? 'rewrite' : !last && !migrated ? 'adopt' : stale ? 'snapshot' : undefined,
    };
  } catch (error) {
    db.close();
    throw error;
  }
}

function reportDamage(layout: StoreLayout, journal: Journal, contiguous: boolean): boolean {
  if (journal.damaged.length > 0 || !contiguous) {
    const what = 'Part of the journal was damaged. Every record that was still intact was replayed.';
    setAside(layout, journal.path, readFileSync(journal.path), what, true);
    return true;
  }
  if (journal.torn) {
    const what = 'The journal ended in a write that was cut short. All that came before it was replayed.';
    setAside(layout, journal.path, journal.torn, what, false);
  }
  return journal.torn !== undefined;
}

/** Returns true if a step ran. Steps run in memory, so one that fails leaves the files unchanged. */
function migrate(db: Database, migrations: Migrations): boolean {
  const format = Number(db.values('PRAGMA user_version')[0]?.[0]);
  if (format >= migrations.length) return false;
  for (const step of migrations.slice(format)) {
    if (typeof step === 'string') db.script(step);
    else step(db);
  }
  db.script(`PRAGMA user_version = ${migrations.length}`);
  return true;
}
