/** How streams are named, found, created and linked to one another. Every name is stored as a keyed hash. */

import * as z from 'zod';
import { WaymarkError } from '../../protocol/errors';
import { newId } from '../../system/ids';
import type { Space } from './space';

export interface StreamIdentity {
  /** The names that match a store to its stream, preferred first. */
  lookupNames: string[];
  /** Further names that it registers, which match nothing. */
  hints?: string[];
  /** What to call the stream in a list. It is stored encrypted. */
  title?: string;
}

export interface StreamRow {
  id: string;
  aliases: string[];
  /** Changes when sequence numbers can no longer be trusted, as after the database is restored. */
  epoch: string;
  head: number;
}

const COLUMNS = 'id, aliases, epoch, head::float8 AS head';
const TITLE_PREFIX = 'title ';

const labelsOf = ({ cipher }: Space, names: string[]) => names.map((name) => cipher.label('stream', name));

export const streamReplacedError = () =>
  new WaymarkError('sync-server', 'The uploads were erased or replaced during this sync.', { action: 'sync-now' });

export function listStreams(space: Space): Promise<StreamRow[]> {
  return space.query<StreamRow>(`SELECT ${COLUMNS} FROM ${space.schema}.streams ORDER BY id`);
}

/** Whether a stream has any of the names. */
export function hasAlias(space: Space, { aliases }: StreamRow, names: string[]): boolean {
  return labelsOf(space, names).some((label) => aliases.includes(label));
}

export function titleOf({ cipher }: Space, { aliases }: StreamRow): string | undefined {
  const sealed = aliases.find((alias) => alias.startsWith(TITLE_PREFIX))?.slice(TITLE_PREFIX.length);
  return sealed && cipher.decrypt(Buffer.from(sealed, 'base64'), 'title', z.string());
}

/** The stream with the most preferred of a store's names. If several have it, `used` comes first. */
export function findStream(
  space: Space,
  rows: StreamRow[],
  { lookupNames }: StreamIdentity,
  used?: StreamRow,
): StreamRow | undefined {
  const [best] = labelsOf(space, lookupNames)
    .map((label) => rows.filter(({ aliases }) => aliases.includes(label)))
    .filter((some) => some.length > 0);
  return best?.find((row) => row === used) ?? best?.[0];
}

/** Creates the stream if there is none, and registers any of the store's names that it lacks. */
export async function registerStream(
  space: Space,
  found: StreamRow | undefined,
  { lookupNames, hints = [], title }: StreamIdentity,
): Promise<StreamRow> {
  const aliases = labelsOf(space, [...lookupNames, ...hints]);
  if (title !== undefined && !(found && titleOf(space, found) !== undefined))
    aliases.push(TITLE_PREFIX + space.cipher.encrypt(title, 'title').toString('base64'));
  if (found && aliases.every((alias) => found.aliases.includes(alias))) return found;
  const id = newId();
  const [row] = found
    ? await space.query<StreamRow>(
        `UPDATE ${space.schema}.streams SET aliases = ARRAY(SELECT DISTINCT unnest(aliases || $2::text[])) WHERE id = $1 RETURNING ${COLUMNS}`,
        [found.id, aliases],
      )
    : await space.query<StreamRow>(
        // Selecting from `space` creates nothing if another machine has erased everything since this one connected.
        `INSERT INTO ${space.schema}.streams SELECT $1, $2, $3, $1, 0 FROM ${space.schema}.space WHERE salt = $4
         ON CONFLICT (name) DO UPDATE SET name = excluded.name RETURNING ${COLUMNS}`,
        [id, labelsOf(space, lookupNames)[0] ?? id, aliases, space.salt],
      );
  if (!row) throw streamReplacedError();
  return row;
}

/** Takes names away from every stream, so that another can have them. */
export async function releaseNames(space: Space, names: string[]): Promise<void> {
  await space.query(
    `UPDATE ${space.schema}.streams SET name = id, aliases = ARRAY(SELECT unnest(aliases) EXCEPT SELECT unnest($1::text[]))
     WHERE aliases && $1::text[]`,
    [labelsOf(space, names)],
  );
}

/** An alias that no store looks up. On an abandoned stream, it points to the stream that the project moved to. */
const movedToAlias = ({ id }: StreamRow) => `left for ${id}`;

/** Records that a project changed streams, so that erasing reaches both. Moving back undoes the record. */
export async function recordMove(space: Space, from: StreamRow, to: StreamRow): Promise<void> {
  const [onward, back] = labelsOf(space, [to, from].map(movedToAlias));
  await space.query(
    `UPDATE ${space.schema}.streams
     SET aliases = CASE id WHEN $1 THEN array_append(array_remove(aliases, $3), $3) ELSE array_remove(aliases, $4) END
     WHERE id IN ($1, $2)`,
    [from.id, to.id, onward, back],
  );
}

/** The given streams, plus every stream that was abandoned for one of them, directly or indirectly. */
export function withPredecessors(space: Space, rows: StreamRow[], some: StreamRow[]): StreamRow[] {
  return reachable(rows, some, (known, row) => hasAlias(space, row, [movedToAlias(known)]));
}

/** The given streams, plus every stream that one of them was abandoned for, directly or indirectly. */
export function withSuccessors(space: Space, rows: StreamRow[], some: StreamRow[]): StreamRow[] {
  return reachable(rows, some, (known, row) => hasAlias(space, known, [movedToAlias(row)]));
}

function reachable(
  rows: StreamRow[],
  some: StreamRow[],
  leadsTo: (known: StreamRow, row: StreamRow) => boolean,
): StreamRow[] {
  const found = new Set(some);
  for (const known of found) for (const row of rows) if (leadsTo(known, row)) found.add(row);
  return [...found];
}

export async function eraseStreams(space: Space, rows: StreamRow[]): Promise<void> {
  await space.query(`DELETE FROM ${space.schema}.streams WHERE id = ANY($1)`, [rows.map(({ id }) => id)]);
}
