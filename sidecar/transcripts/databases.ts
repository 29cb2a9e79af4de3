import { ADAPTERS } from '../adapters';
import type { HistoryDatabase } from '../adapters/adapter';

const DATABASES = Object.values(ADAPTERS).flatMap(({ database }) => database ?? []);

/** The database that a conversation's path leads into. Undefined for the path of a file. */
export function databaseHolding(path: string): HistoryDatabase | undefined {
  return DATABASES.find((database) => database.holds(path));
}
