import { WaymarkError } from '../protocol/errors';
import { SETTINGS, type SettingName, type SettingValues } from '../protocol/settings';
import type { Store } from '../store/store';

const EVERYWHERE = '';

/** The memory settings. They live in the machine's store, so nothing inside a workspace can set one. */
export class Settings {
  /** Caches stored values, since a prompt reads many. It is disabled between a write and its commit. */
  private cache? = new Map<string, string | null>();

  constructor(private readonly machine: Store) {
    machine.onCommit(() => (this.cache = new Map()));
  }

  /** The project's own value, else the one that holds everywhere, else the default. */
  get<Name extends SettingName>(name: Name, project = EVERYWHERE): SettingValues[Name] {
    const key = `${name} ${project}`;
    const sql = `SELECT value FROM settings WHERE name = ? AND project IN (?, '') ORDER BY project DESC`;
    let value = this.cache?.get(key);
    if (value === undefined) value = this.machine.all<{ value: string }>(sql, [name, project])[0]?.value ?? null;
    this.cache?.set(key, value);
    return (value === null ? SETTINGS[name].initial : JSON.parse(value)) as SettingValues[Name];
  }

  /** Accepts a value, or the text that a user would type for it. */
  set(name: SettingName, value: unknown, project = EVERYWHERE): void {
    const { schema, about, perProject } = SETTINGS[name];
    if (project !== EVERYWHERE && !perProject) {
      throw new WaymarkError('bad-usage', `${name} holds for every project. It cannot be set for only one.`);
    }
    const parsed = interpretations(value)
      .map((reading) => schema.safeParse(reading))
      .find((result) => result.success);
    if (!parsed) throw new WaymarkError('bad-usage', `${name} cannot be ${JSON.stringify(value)}. ${about}.`);
    this.cache = undefined;
    this.machine.run('INSERT OR REPLACE INTO settings VALUES (?, ?, ?)', [project, name, JSON.stringify(parsed.data)]);
  }

  unset(name: SettingName, project = EVERYWHERE): void {
    this.cache = undefined;
    this.machine.run('DELETE FROM settings WHERE project = ? AND name = ?', [project, name]);
  }
}

export function parseSettingName(name: string): SettingName {
  const names = Object.keys(SETTINGS) as SettingName[];
  const known = names.find((candidate) => candidate.toLowerCase() === name.toLowerCase());
  if (!known) throw new WaymarkError('bad-usage', `There is no setting "${name}". The settings: ${names.join(', ')}.`);
  return known;
}

/** The values that an input may stand for: itself and, for text, its JSON or its comma-separated list. */
function interpretations(value: unknown): unknown[] {
  if (typeof value !== 'string') return [value];
  try {
    return [value, JSON.parse(value)];
  } catch {
    return [value, value.split(',').flatMap((item) => item.trim() || [])];
  }
}
