import { createHash } from 'node:crypto';
import type { Database } from './database';

/**
 * A snapshot is an ordinary SQLite file. The one row of its first table places it in the store's history, and holds a
 * checksum of the whole file, since a flipped bit can pass `integrity_check`.
 */
export interface SnapshotMark {
  id: string;
  /** The base of the journal that was in use when this snapshot was taken. */
  parent: string;
  /** The number of the last transaction that it holds. */
  number: number;
}

const APPLICATION_ID = 0x57594d4b;
const HEADER_BYTES = 100;
const FORMAT_OFFSET = 60;
const APPLICATION_ID_OFFSET = 68;
const SEAL_LABEL = 'waymark-sha256:';
const BLANK_SEAL = '0'.repeat(64);

export function initialiseEmpty(db: Database): void {
  db.script(`
    PRAGMA application_id = ${APPLICATION_ID};
    CREATE TABLE _snapshot (id TEXT, parent TEXT, number INTEGER, seal TEXT);
    INSERT INTO _snapshot VALUES ('', '', 0, '');
  `);
}

/** Undefined for bytes that are not a Waymark store. */
export function formatOf(image: Buffer): number | undefined {
  const ours = image.length >= HEADER_BYTES && image.readUInt32BE(APPLICATION_ID_OFFSET) === APPLICATION_ID;
  return ours ? image.readUInt32BE(FORMAT_OFFSET) : undefined;
}

export function markOf(db: Database): SnapshotMark {
  const [mark] = db.all<SnapshotMark>('SELECT id, parent, number FROM _snapshot');
  if (!mark) throw new Error('The snapshot has no mark');
  return mark;
}

export function exportWithChecksum(db: Database, { id, parent, number }: SnapshotMark): Buffer {
  db.run('UPDATE _snapshot SET id = ?, parent = ?, number = ?, seal = ?', [
    id,
    parent,
    number,
    SEAL_LABEL + BLANK_SEAL,
  ]);
  const image = db.export();
  const at = sealOffset(image);
  image.write(checksum(image, at), at, 'latin1');
  return image;
}

export function isIntact(image: Buffer): boolean {
  const at = sealOffset(image);
  return at >= SEAL_LABEL.length && image.toString('latin1', at, at + BLANK_SEAL.length) === checksum(image, at);
}

/** The first table's page precedes any page of user text, so the first match is the real label. */
function sealOffset(image: Buffer): number {
  return image.indexOf(SEAL_LABEL) + SEAL_LABEL.length;
}

function checksum(image: Buffer, sealAt: number): string {
  return createHash('sha256')
    .update(image.subarray(0, sealAt))
    .update(image.subarray(sealAt + BLANK_SEAL.length))
    .digest('hex');
}
