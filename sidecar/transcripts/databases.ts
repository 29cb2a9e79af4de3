import { basename } from 'node:path';
import { ADAPTERS } from '../adapters';
import type { HistoryDatabase } from '../adapters/adapter';

const DATABASES = Object.values(ADAPTERS).flatMap(({ database }) => database ?? []);

/** The database that a conversation's path leads into. Undefined for the path of a file. */
export function databaseHolding(path: string): HistoryDatabase | undefined {
  return DATABASES.find((database) => database.holds(path));
}

/** The kind of database that a file's name marks it as. */
export function databaseNamed(name: string): HistoryDatabase | undefined {
  return DATABASES.find(({ file }) => file.test(name));
}

/** The conversations in a file that the user named: those of a database, or else the file itself. */
export async function conversationsIn(file: string): Promise<string[]> {
  return (await databaseNamed(basename(file))?.list(file)) ?? [file];
}
