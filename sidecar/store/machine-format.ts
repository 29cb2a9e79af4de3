import { MACHINE_1 } from './formats/machine-1';
import { MACHINE_2 } from './formats/machine-2';
import type { Migrations } from './load';

/** The one store for the machine: settings, projects, models, spend and runs. Times are milliseconds since 1970. */
export const MACHINE_FORMAT: Migrations = [MACHINE_1, MACHINE_2];
