import { createHash } from 'node:crypto';
import { eachInSlices, piecesOf } from '../system/time-slices';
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

/** The database as a file whose checksum is still blank. */
export function exportMarked(db: Database, { id, parent, number }: SnapshotMark): Buffer<ArrayBuffer> {
  db.run('UPDATE _snapshot SET id = ?, parent = ?, number = ?, seal = ?', [
    id,
    parent,
    number,
    SEAL_LABEL + BLANK_SEAL,
  ]);
  return db.export();
}

export function seal(image: Buffer, checksum = checksumOf(image)): Buffer {
  image.write(checksum, sealOffset(image), 'latin1');
  return image;
}

export function isIntact(image: Buffer, checksum = checksumOf(image)): boolean {
  const at = sealOffset(image);
  return at >= SEAL_LABEL.length && image.toString('latin1', at, at + BLANK_SEAL.length) === checksum;
}

/** The first table's page precedes any page of user text, so the first match is the real label. */
function sealOffset(image: Buffer): number {
  return image.indexOf(SEAL_LABEL) + SEAL_LABEL.length;
}

function sealedPieces(image: Buffer): Uint8Array[] {
  const at = sealOffset(image);
  return [image.subarray(0, at), ...piecesOf(image.subarray(at + BLANK_SEAL.length))];
}

function checksumOf(image: Buffer): string {
  return sealedPieces(image)
    .reduce((hash, piece) => hash.update(piece), createHash('sha256'))
    .digest('hex');
}

export async function checksumInSlices(image: Buffer): Promise<string> {
  const hash = createHash('sha256');
  await eachInSlices(sealedPieces(image), (piece) => hash.update(piece));
  return hash.digest('hex');
}
