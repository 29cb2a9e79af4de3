import { MEMORY_1 } from './formats/memory-1';
import { MEMORY_2 } from './formats/memory-2';
import type { Migrations } from './load';

/** A store of notes: a project's, user scope's, or a file that a person names. Dates are ISO text in UTC. */
export const MEMORY_FORMAT: Migrations = [MEMORY_1, MEMORY_2];
